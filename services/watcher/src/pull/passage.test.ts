import fc from "fast-check";
import { expect, test } from "vitest";
import { passageOf } from "./passage.ts";

test.each([
  ["/version", "read"],
  ["/apis", "read"],
  ["/apis/apps/v1", "read"],
  ["/api/v1/namespaces/secrets", "read"],
  ["/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode", "read"],
  ["/api/v1/namespaces/shop/pods/web/log", "read"],
  ["/api/v1/namespaces/shop/pods/web/exec", "exec"],
  ["/api/v1/secrets", undefined],
  ["/api/v1/namespaces/skerry-system/secrets/bus", undefined],
  ["/api/v1/namespaces/shop/%73ecrets", undefined],
  ["/api/v1/watch/secrets", undefined],
  ["/api/v1/namespaces/shop/pods/..%2Fsecrets", undefined],
  ["/api/v1/nodes/a/proxy", undefined],
  ["/api/v1/namespaces/shop/pods/web/attach", undefined],
  ["/logs", undefined],
])("%s is %s", (path, passage) => expect(passageOf(path)).toBe(passage));

test("no path that passes leads to Secrets, however a server cleans it", () => {
  const part = fc.constantFrom(
    "namespaces",
    "secrets",
    "pods",
    "watch",
    "a",
    "..",
    ".",
    "",
    "%2e%2e",
    "%2F",
    "log",
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 7 }), (parts) => {
      const path = ["/api/v1", ...parts].join("/");
      const cleaned = new URL(decodeURIComponent(path).replaceAll(/\/+/g, "/"), "http://a").pathname;
      const isSecret = /^\/api\/v1(\/watch)?(\/namespaces\/[^/]+)?\/secrets/.test(cleaned);
      return !(isSecret && passageOf(path));
    }),
    { seed: 6, numRuns: 5000 },
  );
});
