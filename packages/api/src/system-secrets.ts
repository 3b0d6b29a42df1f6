/** The Secrets that `skerry init` and `skerry join` leave, on the hub and in a member. */
import { isRecord, type Manifest, type Ref } from "@skerry/kube";
import * as z from "zod";
import { SYSTEM_NAMESPACE } from "./names.ts";

export const systemSecret = (name: string): Ref => ({
  apiVersion: "v1",
  kind: "Secret",
  namespace: SYSTEM_NAMESPACE,
  name,
});

/** On the hub: its `key` keys the hashes that stand for Secrets on the bus. */
export const HUB_KEY = systemSecret("hub-key");

/** On the hub: its `url` is where `skerry events` reads, with a credential that can do nothing else. */
export const EVENTS_READER = systemSecret("events-reader");

/** On the hub: how to reach the member. The address is here too, since a proxy's may hold a password. */
export const MemberCredential = z.object({
  server: z.url(),
  token: z.string(),
  ca: z.string().optional(),
  tlsServerName: z.string().optional(),
  proxyUrl: z.string().optional(),
});
export type MemberCredential = z.infer<typeof MemberCredential>;

export const MEMBERSHIP = systemSecret("membership");

/** In the member: whose it is, under what name, and the key that opens what is sealed to it. */
export const Membership = z.object({ hub: z.string(), name: z.string(), privateKey: z.string() });
export type Membership = z.infer<typeof Membership>;

export const BUS_ACCESS = systemSecret("bus");

/** In a pull member: where its agent finds the bus, and the seed of its nkey. */
export const BusAccess = z.object({ url: z.string(), ca: z.string().optional(), seed: z.string() });
export type BusAccess = z.infer<typeof BusAccess>;

/** A Secret's values as text. */
export function readSecret(secret: Manifest | undefined): Record<string, string> {
  const data = isRecord(secret?.["data"]) ? secret["data"] : {};
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, Buffer.from(String(value), "base64").toString()]),
  );
}

/** Text as a Secret's `data`. */
export function secretData(values: Readonly<Record<string, string | undefined>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, Buffer.from(value).toString("base64")]],
    ),
  );
}
