/** A shared address that is noted in a form which is no longer read would stay in Azure for good. */
import { KubeObject } from "@skerry/kube";
import { expect, test } from "vitest";
import { inEveryRelease } from "../../../../formats/samples.ts";
import { serviceOf } from "../../../../services/cloud/src/balancers/service.ts";
import { whereaboutsOf } from "../../../azure/src/balancers/whereabouts.ts";

test("a shared address that a release has noted on a Service is still known", () => {
  const noted = inEveryRelease("balanced.jsonl").map((line) =>
    whereaboutsOf(serviceOf(KubeObject.parse(line)).exposed),
  );
  expect(noted).toContainEqual({ addressGroups: ["edge"], sharedAddresses: ["edge/member-1-shared"] });
});
