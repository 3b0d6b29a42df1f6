import { expect, test } from "vitest";
import { newPrivateKey, publicKeyOf, seal, unseal } from "./seal.ts";

test("only the member's own key opens what was sealed to it", async () => {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db" },
    data: { password: "aHVudGVyMg==" },
  };
  const key = newPrivateKey();
  const sealed = await seal(secret, publicKeyOf(key));

  expect(await unseal(sealed, key)).toEqual(secret);
  await expect(unseal(sealed, newPrivateKey())).rejects.toThrow("decryption");
});
