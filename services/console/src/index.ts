import { keepRunning, type Service } from "@skerry/runtime";
import { serveConsole } from "./server.ts";
import { Sessions } from "./session.ts";

/** @param page The folder that holds the built web page. */
export function consoleService(page: string): Service {
  const sessions = new Sessions();
  return {
    name: "console",
    needsNoLease: true,
    serve: (server, host) => serveConsole(server, { host, sessions, page }),
    // Its own failures must not restart the services that share its process.
    run: (context, signal) => keepRunning((scope) => sessions.run(context, scope), context.log, signal),
  };
}
