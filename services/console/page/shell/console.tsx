import "./console.css";
import { useEffect } from "react";
import { Detail } from "../detail/detail.tsx";
import { EventsView, LatestEvents } from "../events/events-view.tsx";
import type { Fleet } from "../fleet/copy.ts";
import { useFleet } from "../fleet/use-fleet.ts";
import { WorkloadsView } from "../matrix/workloads-view.tsx";
import { MembersView } from "../members/members-view.tsx";
import { Empty } from "../parts/empty.tsx";
import { classes, sentence } from "../parts/words.ts";
import { Banners } from "./banners.tsx";
import { Header } from "./header.tsx";
import { useRoute } from "./location.ts";
import { NamespaceForm } from "./namespace-form.tsx";
import type { Route } from "./route.ts";
import { useShortcuts } from "./shortcuts.ts";

export function Console() {
  const route = useRoute();
  const { fleet, connection, needsNamespace } = useFleet(route.namespace);
  const { view, open } = route;
  useShortcuts();
  useEffect(() => {
    document.title = `${open ? open.split("/").at(-1) : sentence(view)} · Skerry`;
  }, [view, open]);

  const refusal = connection.state === "refused" ? connection.failure : undefined;
  const isStale = fleet !== undefined && "failure" in connection;
  return (
    <div className="console">
      <Header view={view} namespace={route.namespace} connection={connection} user={fleet?.overview?.user} />
      <Banners connection={connection} hub={fleet?.overview?.hub} isStale={isStale} />
      <main className={classes("panes", isStale && "stale", open && "has-detail")}>
        <div className="view">
          {needsNamespace && <NamespaceForm key={route.namespace} namespace={route.namespace} />}
          {fleet ? <View fleet={fleet} route={route} /> : !refusal && <Empty title="Loading the fleet…" />}
        </div>
        {fleet && open && <Detail key={open} workloadKey={open} row={fleet.workloads.get(open)} />}
        {fleet && !open && view === "workloads" && <LatestEvents namespace={route.namespace} />}
      </main>
    </div>
  );
}

function View({ fleet, route }: { fleet: Fleet; route: Route }) {
  switch (route.view) {
    case "workloads":
      return <WorkloadsView fleet={fleet} route={route} />;
    case "members":
      return <MembersView fleet={fleet} search={route.search} />;
    case "events":
      return <EventsView fleet={fleet} route={route} />;
  }
}
