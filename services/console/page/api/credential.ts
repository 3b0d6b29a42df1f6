import { createContext, use } from "react";
import type { Credential } from "./request.ts";

export const CredentialContext = createContext<Credential>({ token: "" });

export const useCredential = (): Credential => use(CredentialContext);
