import { UserError } from "@skerry/kube";
import { keepRunning, type Service, type Settings, untilAborted } from "@skerry/runtime";
import { planAccounts } from "./accounts.ts";
import { Broker } from "./broker.ts";

/** Runs beside each nats-server. */
export function gatekeeperService(settings: Settings): Service {
  const { natsAccountsFile: accountsFile, natsPidFile: pidFile, natsWatchFiles: watchFiles = [] } = settings;
  if (!accountsFile) {
    throw new UserError(
      "gatekeeper needs the setting --nats-accounts-file",
      "Name the file that the broker's configuration includes.",
    );
  }
  if (!pidFile && watchFiles.length > 0)
    throw new UserError("--nats-watch-files goes with --nats-pid-file", "Give both.");
  const broker = new Broker({ accountsFile, pidFile, watchFiles });

  return {
    name: "gatekeeper",
    needsNoLease: true,
    // Outside the sessions, since a broker whose certificate has run out allows none until it is reloaded.
    async serve(server, { log }) {
      const end = new AbortController();
      server.addHook("onListen", async () => {
        void keepRunning((scope) => broker.keepLoaded(log, scope), log, end.signal);
      });
      server.addHook("onClose", async () => end.abort());
    },
    async run({ view, log }, signal) {
      let reported = new Set<string>();
      const update = () => {
        // Half of a snapshot would lock members out, and a restored hub may name keys that were revoked since.
        if (!view.trusted) return;
        const { text, refusals } = planAccounts(view.clusters());
        for (const refusal of refusals) if (!reported.has(refusal)) log.warn(refusal);
        reported = new Set(refusals);
        broker.want(text);
      };
      view.fleetChanges.listen(update, signal);
      update();
      await untilAborted(signal);
    },
  };
}
