import { UserError } from "@skerry/kube";
import { keepRunning, type Service, type Settings, untilAborted } from "@skerry/runtime";
import { planAccounts } from "./accounts.ts";
import { Broker } from "./broker.ts";

/** Runs beside each nats-server. */
export function gatekeeperService(settings: Settings): Service {
  const { natsAccountsFile: accountsFile, natsPidFile: pidFile, natsWatchFiles: watchFiles = [] } = settings;
  if (!accountsFile || !pidFile) {
    throw new UserError(
      "gatekeeper needs the settings --nats-accounts-file and --nats-pid-file",
      "Name the file that the broker's configuration includes, and its pid_file.",
    );
  }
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
        // Half of a snapshot would lock members out.
        if (!view.snapshot) return;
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
