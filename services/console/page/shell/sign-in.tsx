import "./sign-in.css";
import { useActionState } from "react";
import { failureOf, get } from "../api/request.ts";
import { explained } from "../parts/words.ts";
import logo from "../skerry.svg";
import { mayBeToken, signIn } from "./token.ts";

const REFUSED = "The hub does not accept this token. It may have expired, or be another cluster's.";

/** Returns what is wrong, if anything is. */
async function attempt(_before: string, form: FormData): Promise<string> {
  const entry = form.get("token");
  const token = typeof entry === "string" ? entry.trim().replace(/^Bearer +/i, "") : "";
  if (!mayBeToken(token)) return "That is not a token: a token is one word of ASCII characters.";
  try {
    await get({ token }, { path: "overview" });
  } catch (error) {
    const failure = failureOf(error);
    return failure.code === 401 ? REFUSED : explained(failure);
  }
  signIn(token);
  return "";
}

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const [error, submit, isAsking] = useActionState(attempt, "");
  const problem = isAsking ? "" : error || (wasRefused ? REFUSED : "");
  return (
    <main className="sign-in">
      <form className="panel" action={submit}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Skerry</h1>
        <p className="muted">
          You see what the hub's RBAC lets you read. The token is kept in this tab only.
        </p>
        <label htmlFor="token">Token</label>
        <input
          id="token"
          name="token"
          type="password"
          autoComplete="off"
          required
          aria-invalid={problem !== ""}
          aria-describedby="problem"
        />
        <p id="problem" role="alert" className="bad">
          {problem}
        </p>
        <button className="primary">{isAsking ? "Signing in…" : "Sign in"}</button>
        <p className="muted">
          <code>kubectl create token ACCOUNT</code> on the hub makes one. For a lab, open the link that{" "}
          <code>skerry up</code> prints.
        </p>
      </form>
    </main>
  );
}
