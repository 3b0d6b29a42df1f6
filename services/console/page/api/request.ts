import type { Failure } from "./contract.ts";

export interface Credential {
  readonly token: string;
  /** Called when the hub does not accept the token. */
  readonly onRefused?: () => void;
}

export interface Target {
  readonly path: string;
  /** Empty values are left out. */
  readonly query?: Readonly<Record<string, string | undefined>>;
}

const ANSWER_MS = 30_000;

const UNREACHABLE: Failure = {
  code: 0,
  message: "the console does not answer",
  nextStep: "Check that it is running.",
};

class Refused extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export const failureOf = (error: unknown): Failure =>
  error instanceof Refused ? error.failure : UNREACHABLE;

/** Whether the same request would fail again. */
export const isFinal = ({ code }: Failure): boolean => code >= 400 && code < 500 && code !== 429;

export const queryOf = (values: Target["query"] = {}): string => {
  const pairs = Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : "";
};

/** The address is relative, since a proxy may serve the page under a prefix. */
export async function request(
  { token, onRefused }: Credential,
  { path, query }: Target,
  signal: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Response> {
  const response = await fetch(`api/v1/${path}${queryOf(query)}`, {
    headers: { ...headers, authorization: `Bearer ${token}` },
    signal,
  });
  if (response.ok) return response;
  if (response.status === 401) onRefused?.();
  // A proxy's answer may be anything.
  const told: Partial<Failure> | null = await response.json().catch(() => null);
  throw new Refused({
    code: response.status,
    message: String(told?.message ?? `the server answers ${response.status}`),
    nextStep: String(told?.nextStep ?? UNREACHABLE.nextStep),
    field: told?.field,
  });
}

export async function get<Body>(credential: Credential, target: Target, signal?: AbortSignal): Promise<Body> {
  const limited = AbortSignal.any([AbortSignal.timeout(ANSWER_MS), ...(signal ? [signal] : [])]);
  return (await request(credential, target, limited)).json();
}
