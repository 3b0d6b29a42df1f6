import { expect, test } from "vitest";
import { createAuthority, issueCertificate } from "./certificates.ts";
import { isFit } from "./fit.ts";

test("a certificate is fit until it is old, lacks a host, or is somebody else's", async () => {
  const [ours, theirs] = await Promise.all([createAuthority("ca"), createAuthority("ca")]);
  const subject = { name: "web", hosts: ["*.web.test", "127.0.0.1", "::1"] };
  const pair = await issueCertificate(ours, subject, 90);
  const day = (count) => Date.now() + count * 86_400_000;

  expect([0, 59, 61].map((count) => isFit(pair, ours.cert, subject, day(count)))).toEqual([
    true,
    true,
    false,
  ]);
  expect(isFit(pair, ours.cert, { ...subject, hosts: ["other.test"] }, day(0))).toBe(false);
  expect(isFit(pair, theirs.cert, subject, day(0))).toBe(false);
  expect(isFit({ ...pair, key: theirs.key }, ours.cert, subject, day(0))).toBe(false);
  expect(isFit({ cert: "", key: "" }, ours.cert, subject, day(0))).toBe(false);
});
