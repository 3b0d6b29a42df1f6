/** The shapes of machines and their sets. */
import * as z from "zod";
import { childOf, Count, Link, listOf, maybe, resourceOf, Text } from "../arm/resource.ts";

const Primary = maybe(z.boolean());

const IpConfiguration = childOf({
  primary: Primary,
  privateIPAddress: Text,
  privateIPAddressVersion: Text,
  publicIPAddress: Link,
  loadBalancerBackendAddressPools: listOf(z.looseObject({ id: z.string() })),
});
type IpConfiguration = z.infer<typeof IpConfiguration>;

const cardShape = { primary: Primary, ipConfigurations: listOf(IpConfiguration) };

/** A network interface, or what a scale set makes one from. */
export const Card = childOf(cardShape);
export type Card = z.infer<typeof Card>;
export const Nic = resourceOf(cardShape);

const Cards = maybe(z.looseObject({ networkInterfaceConfigurations: listOf(Card) }));

export const Machine = resourceOf({
  availabilitySet: Link,
  /** Of a flexible scale set, whose machines are ordinary ones. */
  virtualMachineScaleSet: Link,
  hardwareProfile: maybe(z.looseObject({ vmSize: Text })),
  networkProfile: maybe(
    z.looseObject({
      networkInterfaces: listOf(
        z.looseObject({ id: z.string(), properties: maybe(z.looseObject({ primary: Primary })) }),
      ),
    }),
  ),
  networkProfileConfiguration: Cards,
  instanceView: maybe(
    z.looseObject({ platformFaultDomain: Count, statuses: listOf(z.looseObject({ code: Text })) }),
  ),
}).extend({ zones: listOf(z.string()), sku: maybe(z.looseObject({ name: Text })) });
export type Machine = z.infer<typeof Machine>;

export const ScaleSet = resourceOf({
  virtualMachineProfile: maybe(
    z.looseObject({ osProfile: maybe(z.looseObject({ computerNamePrefix: Text })), networkProfile: Cards }),
  ),
});
export type ScaleSet = z.infer<typeof ScaleSet>;

export const WITH_STATE = { query: { $expand: "instanceView" } };

/** For more of one scale set than this, one list is cheaper than a read of each. */
const FEW = 3;

/** The scale sets that are worth a list. @param sets That of each instance which is sought. */
export const crowdedAmong = (sets: readonly string[]): string[] =>
  [...new Set(sets)].filter((set) => sets.filter((one) => one === set).length > FEW);

/** Azure marks none where there is only one. */
export const primaryOf = <Item extends { properties?: { primary?: boolean | undefined } | undefined }>(
  items: readonly Item[] = [],
): Item | undefined => items.find(({ properties }) => properties?.primary) ?? items[0];

export const nicIdOf = (machine: Machine): string | undefined =>
  primaryOf(machine.properties.networkProfile?.networkInterfaces)?.id;

export const setIdOf = ({ properties }: Machine): string | undefined =>
  (properties.availabilitySet ?? properties.virtualMachineScaleSet)?.id;
