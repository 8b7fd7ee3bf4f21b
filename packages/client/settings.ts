import {
  adviseDuration,
  DAY_MS,
  formatInstant,
  parseDuration,
  type FreshnessSnapshot,
} from "../core/shared.js";
import { isFor, isSnapshot } from "./is-snapshot.js";
import type { ClientOptions, PollScope } from "./options.js";

/** Options that have been checked. A wrong one is listed in `mistakes`, and has its default. */
export interface ClientSettings extends ClientOptions {
  /** Only if it is of this dashboard and tenant. */
  snapshot?: FreshnessSnapshot;
  tenant?: string;
  locale: string;
  scope: PollScope;
  intervalMs: number;
  polls: boolean;
  /** Stands for headers that are given as values. */
  headersDigest?: number;
  /** What is shown: the server, the scope and the tenant. */
  target: string;
  /** The target and who asks for it. A client serves one identity for all its life. */
  identity: string;
  mistakes: string[];
}

/** Tells headers apart without putting a token in a query key, which devtools show and apps store. */
export function digestOfHeaders(headers: HeadersInit | undefined): number {
  let digest = 0;
  for (const character of JSON.stringify([...new Headers(headers)])) {
    digest = Math.imul(digest ^ character.charCodeAt(0), 16_777_619);
  }
  return digest;
}

/** One id or several, configured or not. */
export type Ids = string | readonly string[];

export function idsOf(sources: Ids): string[] {
  return [...new Set([sources].flat().map(String))];
}

/** The result of a function, or undefined if it throws. */
export function attempt<Result>(run: () => Result): Result | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
}

export function readSettings(options: ClientOptions): ClientSettings {
  const { endpoint, headers, credentials, sources, pollInterval } = options;
  const mistakes: string[] = [];
  function read<Name extends keyof ClientOptions, Value>(
    name: Name,
    advice: string,
    parse: (value: NonNullable<ClientOptions[Name]>) => Value | false,
  ): Value | undefined {
    const value = options[name];
    if (value == null) return undefined;
    const parsed = attempt(() => parse(value));
    if (parsed) return parsed;
    const shown = typeof value === "object" ? "this value" : `"${String(value)}"`;
    mistakes.push(`${name}: cannot use ${shown}; ${advice}`);
    return undefined;
  }

  const intervalAdvice =
    typeof pollInterval === "string" && !parseDuration(pollInterval)
      ? adviseDuration(pollInterval)
      : 'try "15s", or up to a day';
  const intervalMs = read("pollInterval", intervalAdvice, (value) => {
    const ms = typeof value === "number" ? value : (parseDuration(value) ?? 0);
    return ms > 0 && ms <= DAY_MS && ms;
  });
  const locale = read("locale", 'try "en-GB"', (value) => Intl.getCanonicalLocales(value)[0]);
  const timeZone = read(
    "timeZone",
    'try "Europe/Berlin"',
    (value) => formatInstant(0, "en", { timeZone: value }) && value,
  );
  const headersDigest =
    typeof headers === "function" || options.fetcher || !endpoint
      ? undefined
      : read("headers", "give names and values that fetch accepts", () => digestOfHeaders(headers));
  const given = read("snapshot", "pass what load() gives", (value) => isSnapshot(value) && value);
  // No answer is for the tenant "", so a wrong tenant never stands for any tenant.
  const tenant =
    options.tenant == null
      ? (given?.tenant ?? undefined)
      : (read(
          "tenant",
          "give its id, as text",
          (value) => (typeof value === "string" || Number.isSafeInteger(value)) && String(value),
        ) ?? "");

  const dashboard = options.dashboard ?? (!sources && given?.dashboard);
  const ids = sources ?? given?.sources.map((source) => source.id);
  const scope = (dashboard ? { dashboard } : ids ? { sources: idsOf(ids) } : {}) as PollScope;
  const polls = Boolean(endpoint || options.fetcher);
  const target = JSON.stringify([endpoint, polls, scope, tenant]);
  return {
    ...options,
    // Any other, such as the last workspace's during a navigation, is no evidence.
    snapshot: given && isFor(given, options.dashboard, tenant) ? given : undefined,
    tenant,
    locale: locale ?? "en-GB",
    timeZone,
    scope,
    intervalMs: intervalMs ?? 15_000,
    polls,
    headersDigest,
    target,
    identity: JSON.stringify([target, credentials, headersDigest]),
    mistakes,
  };
}
