import { expect, test } from "vitest";
import { readSettings } from "./settings.ts";

test("a flag wins over its variable, and the address of NATS is kept apart from its password", () => {
  const env = {
    SKERRY_NATS: "nats://me:p%40ss@bus:4333",
    SKERRY_LOG_LEVEL: "warn",
    SKERRY_LISTEN: "[::1]:80",
    SKERRY_ALLOW_URLS: "https://a.test/x, http://b.test",
  };
  expect(readSettings({ logLevel: "debug" }, env)).toEqual({
    nats: { address: "bus:4333", tls: false, credential: { user: "me", pass: "p@ss" } },
    logLevel: "debug",
    listen: { host: "::1", port: 80 },
    allowUrls: ["https://a.test/x", "http://b.test"],
    maxWithdrawals: 100,
    autoscalePeriod: 15_000,
  });
});

test.each([
  [{}, "--nats is wrong: it is required"],
  [{ nats: "http://me:secret@bus" }, "--nats is wrong: it must be nats://"],
  [{ nats: "bus", listen: "8080" }, "--listen is wrong: it must be HOST:PORT"],
  [{ nats: "bus", eventsNats: "nats://" }, "--events-nats is wrong"],
  [{ nats: "bus", logLevel: "loud" }, "--log-level is wrong"],
  [{ nats: "bus", allowUrls: "a.test" }, "--allow-urls is wrong"],
  [{ nats: "bus", maxWithdrawals: "-1" }, "--max-withdrawals is wrong"],
])("%j names the setting", (flags, message) => {
  expect(() => readSettings(flags, {})).toThrow(message);
});
