import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Replica } from "@skerry/api";
import { Bus, observedHub } from "@skerry/bus";
import { credentialValidity, Kube, loadKubeconfig, messageOf, Patience, type Validity } from "@skerry/kube";
import { readHub } from "./hub-identity.ts";
import { HubView } from "./hub-view.ts";
import { keepPresent } from "./presence.ts";
import type { Context, Host, Service } from "./service.ts";
import { runShared } from "./shares/run-shared.ts";
import { Shares } from "./shares/shares.ts";
import type { Settings } from "./settings.ts";
import { Shell } from "./shell.ts";
import { keepRunning, together } from "./tasks.ts";
import { WorkQueue } from "./work-queue.ts";

const HUB_CHECK_MS = 3000;
const NO_SNAPSHOT = "waiting for the watcher to list the hub";

interface Process extends Host {
  readonly id: string;
  /** Or why there is none. */
  session: { readonly view: HubView; readonly bus: Bus } | string;
}

/** Runs services until the signal aborts. While NATS or the hub is away they wait, unready, and say why. */
export async function runServices(
  services: readonly Service[],
  release: string,
  settings: Settings,
  signal: AbortSignal,
) {
  const access = loadKubeconfig(settings);
  let credential: Validity | undefined;
  const hub = new Kube(
    {
      ...access,
      async credential(scope) {
        const renewed = await access.credential(scope);
        credential = credentialValidity(renewed);
        return renewed;
      },
    },
    new Patience(),
  );
  const shell = new Shell(
    settings,
    readinessOf(hub, () => self.session),
  );
  const { log, metrics } = shell;
  const self: Process = {
    id: randomUUID(),
    settings,
    hub,
    log,
    metrics,
    complaints: new Map(),
    session: "connecting",
  };
  const hostOf = ({ name }: Service): Host => ({ ...self, log: log.child({ service: name }) });
  for (const service of services) await service.serve?.(shell.server, hostOf(service));

  const attempt = (scope: AbortSignal) =>
    runSession(self, shell, services, scope).catch((error: unknown) => {
      self.session = messageOf(error);
      throw error;
    });
  const fixed = {
    id: self.id,
    place: process.pid === 1 ? hostname() : `${hostname()}, process ${process.pid}`,
    release,
    isReplicated: (settings.natsReplicas ?? 1) > 1,
    services: services.map(({ name }) => name),
  };
  const describe = () => ({
    ...fixed,
    credential,
    certificate: shell.certificate.validity,
    ...standingOf(self),
  });
  const work = () =>
    Promise.all([
      keepRunning(attempt, log, signal),
      keepPresent(hub, describe, log, signal),
      ...services.map(async (service) => service.endure?.(hostOf(service), signal)),
    ]);
  await shell.serve(fixed.services, work, signal);
  await hub.close();
}

function standingOf({ session, complaints }: Process): Pick<Replica, "nats" | "trouble" | "complaint"> {
  if (typeof session === "string") return { trouble: session };
  const [first] = complaints.values();
  return {
    nats: session.bus.serverVersion,
    trouble: session.view.snapshot ? unreadableIn(session.view) : NO_SNAPSHOT,
    complaint: complaints.size > 1 ? `${first}, and ${complaints.size - 1} more` : first,
  };
}

function unreadableIn(view: HubView): string | undefined {
  const names = view.unreadableClusters().join(", ");
  return names
    ? `this release cannot read the Cluster of ${names}, and changes nothing until that is mended or Skerry is upgraded`
    : undefined;
}

function logUnreadable(view: HubView, { log }: Host, signal: AbortSignal): void {
  let logged: string | undefined;
  const look = () => {
    const message = unreadableIn(view);
    if (message && message !== logged) log.error(message);
    logged = message;
  };
  view.fleetChanges.listen(look, signal);
  look();
}

function readinessOf(hub: Kube, currentSession: () => Process["session"]) {
  const view = () => {
    const session = currentSession();
    if (typeof session === "string") throw new Error(session);
    return session.view;
  };
  return {
    bus: view,
    hub: () => readHub(hub, AbortSignal.timeout(HUB_CHECK_MS)),
    snapshot() {
      if (!view().snapshot) throw new Error(NO_SNAPSHOT);
    },
  };
}

async function runSession(
  self: Process,
  shell: Shell,
  services: readonly Service[],
  signal: AbortSignal,
): Promise<void> {
  const { settings, hub, metrics, complaints } = self;
  const bus = await Bus.open({
    server: settings.nats,
    eventServer: settings.eventsNats,
    eventsMaxAge: settings.eventsMaxAge,
    replicas: settings.natsReplicas,
    onEvent: (type) => metrics.events.inc({ type }),
    onUnreadable: shell.onUnreadable,
    onWarning: (message) => self.log.warn(message),
  });
  const work = async (session: AbortSignal) => {
    const view = new HubView(await bus.mirror(observedHub, session), session);
    self.session = { view, bus };
    logUnreadable(view, self, session);
    const tasks = services.map((service) => (scope: AbortSignal) => {
      const log = self.log.child({ service: service.name });
      const shares = new Shares();
      const queue: Context["queue"] = (name, concurrency, unitOf) =>
        new WorkQueue({
          concurrency,
          log,
          metrics: metrics.queue(service.name, name),
          share: unitOf && { shares, unitOf },
        });
      const context = {
        id: self.id,
        hub,
        view,
        bus,
        settings,
        metrics,
        complaints,
        log,
        shares,
        queue,
        emit: bus.emitter(service.name),
      };
      return runShared(service, context, scope);
    });
    await together(session, ...tasks);
  };
  await shell.during(bus, settings.nats.address, work, signal);
}
