import { join } from "node:path";
import { placements, travels } from "@skerry/api";
import { valueAt } from "@skerry/kube";
import { describe, expect, test } from "vitest";
import type { Fleet } from "../support/fleet.ts";
import { deployment, EVENLY, namespace, policy } from "../support/manifests.ts";
import { ok } from "../support/run.ts";

const inputs = process.env["SKERRY_TEST_INPUTS"];

const APPLICATIONS = [
  { name: "hello", workload: "hello", file: join(import.meta.dirname, "../../../examples/hello/app.yaml") },
  { name: "boutique", workload: "frontend", file: inputs && join(inputs, "apps/online-boutique.yaml") },
  { name: "guestbook", workload: "frontend", file: inputs && join(inputs, "apps/guestbook.yaml") },
];

const KINDS = [
  { apiVersion: "apps/v1", kind: "Deployment" },
  { apiVersion: "v1", kind: "Service" },
  { apiVersion: "v1", kind: "ServiceAccount" },
  { apiVersion: "v1", kind: "ConfigMap" },
];

/** The life of unchanged manifests under one policy, steered by kubectl alone. */
export function applicationStories(fleet: Fleet): void {
  const { hub, members } = fleet;

  for (const { name, workload, file } of APPLICATIONS) {
    describe.skipIf(!file)(name, () => {
      const kubectl = (args: string, ...more: string[]) =>
        ok(hub.kubectl(["-n", name, ...args.split(" "), ...more]));
      const web = deployment(name, workload, 0);
      const names = async (site: typeof hub) =>
        (await Promise.all(KINDS.map((kind) => site.list(kind, name))))
          .flat()
          .filter(travels)
          .map((o) => `${o.kind}/${o.metadata.name}`);
      const images = async () => {
        const containers = await fleet.inMembers(web, "spec", "template", "spec", "containers");
        return containers.map((list) => Array.isArray(list) && valueAt(list[0], "image"));
      };

      test("becomes Available across the members", async () => {
        await hub.put(namespace(name), policy(name, EVENLY));
        await kubectl("apply -f", file ?? "");
        await kubectl("wait --for=condition=Available deployment --all --timeout=120s");
        await kubectl("wait --for=condition=Applied placement --all --timeout=120s");

        expect(new Set((await Promise.all(members.map(names))).flat())).toEqual(new Set(await names(hub)));
        expect(await hub.list({ apiVersion: "v1", kind: "Pod" }, name)).toEqual([]);
      });

      test("scales", async () => {
        await kubectl(`scale deployment/${workload} --replicas=9`);
        await kubectl(`rollout status deployment/${workload} --timeout=120s`);

        expect(await fleet.inMembers(web, "status", "availableReplicas")).toEqual([3, 3, 3]);
        expect(await kubectl(`get deployment ${workload}`)).toContain("9/9");
        await expect
          .poll(() => kubectl("get placements"))
          .toContain("member-1=3:Ready member-2=3:Ready member-3=3:Ready");
      });

      test("takes a new image", async () => {
        await kubectl(`set image deployment/${workload} *=app:2`);
        await kubectl(`rollout status deployment/${workload} --timeout=120s`);

        expect(await images()).toEqual(["app:2", "app:2", "app:2"]);
        expect(await fleet.inMembers(web, "status", "updatedReplicas")).toEqual([3, 3, 3]);
      });

      test("has hand edits in its members undone", async () => {
        const edits = [
          `set image deployment/${workload} *=mine:1`,
          `scale deployment/${workload} --replicas=1`,
          `delete deployment/${workload}`,
        ];
        await Promise.all(members.map((member, index) => ok(member.kubectl(`-n ${name} ${edits[index]}`))));

        await expect.poll(images).toEqual(["app:2", "app:2", "app:2"]);
        await expect.poll(() => fleet.inMembers(web, "status", "availableReplicas")).toEqual([3, 3, 3]);
      });

      test("is deleted", async () => {
        await kubectl("delete --wait=false -f", file ?? "");
        await expect.poll(() => Promise.all(members.map(names))).toEqual([[], [], []]);
        await expect.poll(() => hub.list(placements, name)).toEqual([]);
        await hub.delete(namespace(name));
      });
    });
  }

  test("the deleted namespaces leave the members", async () => {
    for (const { name } of APPLICATIONS) {
      await expect.poll(() => fleet.inMembers(namespace(name))).toEqual([false, false, false]);
    }
  });
}
