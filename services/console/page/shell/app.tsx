import { useMemo } from "react";
import { CredentialContext } from "../api/credential.ts";
import { Console } from "./console.tsx";
import { SignIn } from "./sign-in.tsx";
import { forgetRefused, useAccess } from "./token.ts";

export function App() {
  const access = useAccess();
  if (access.token === undefined) return <SignIn wasRefused={access.wasRefused} />;
  // The key leaves nothing of one user's to the next.
  return <SignedIn key={access.token} token={access.token} />;
}

function SignedIn({ token }: { token: string }) {
  const credential = useMemo(() => ({ token, onRefused: () => forgetRefused(token) }), [token]);
  return (
    <CredentialContext value={credential}>
      <Console />
    </CredentialContext>
  );
}
