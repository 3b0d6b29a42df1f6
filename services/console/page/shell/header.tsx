import type { Connection } from "../api/follow.ts";
import { Status, type Tone } from "../parts/status.tsx";
import { sentence } from "../parts/words.ts";
import logo from "../skerry.svg";
import { hashOf, type Route, VIEWS } from "./route.ts";
import { toggleTheme, useTheme } from "./theme.ts";
import { signOut } from "./token.ts";

const CONNECTIONS: Record<Connection["state"], [Tone, string]> = {
  connecting: ["busy", "Connecting"],
  live: ["good", "Live"],
  reconnecting: ["warn", "Reconnecting"],
  refused: ["bad", "Not connected"],
};

interface Props extends Pick<Route, "view" | "namespace"> {
  readonly connection: Connection;
  readonly user: string | undefined;
}

export function Header({ view, namespace, connection, user }: Props) {
  const [tone, label] = CONNECTIONS[connection.state];
  const theme = useTheme();
  return (
    <header className="top">
      <h1>
        <img src={logo} alt="" width={22} height={22} />
        Skerry
      </h1>
      <nav aria-label="Views">
        {VIEWS.map((name) => (
          <a key={name} href={hashOf({ view: name, namespace })} aria-current={name === view && "page"}>
            {sentence(name)}
          </a>
        ))}
      </nav>
      <output aria-label="Connection">
        <Status tone={tone}>{label}</Status>
      </output>
      <span className="user muted clipped" title={user}>
        {user}
      </span>
      <button onClick={toggleTheme}>{theme === "dark" ? "Light" : "Dark"} theme</button>
      <button onClick={signOut}>Sign out</button>
    </header>
  );
}
