import { DAY_MS, formatInstant, parseDuration, type FreshnessSnapshot } from "../core/shared.js";
import { mistakeIn, type Topic } from "./advice.js";
import { readGivenSnapshot } from "./given-snapshot.js";
import { isFor } from "./is-snapshot.js";
import { DEFAULT_LOCALE } from "./messages.js";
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
  const { endpoint, headers, credentials, sources } = options;
  const mistakes: string[] = [];
  function read<Name extends Topic & keyof ClientOptions, Value>(
    name: Name,
    parse: (value: NonNullable<ClientOptions[Name]>) => Value | false,
  ): Value | undefined {
    const value = options[name];
    if (value == null) return undefined;
    const parsed = attempt(() => parse(value));
    if (parsed) return parsed;
    mistakes.push(mistakeIn(name, value));
    return undefined;
  }

  const intervalMs = read("pollInterval", (value) => {
    const ms = typeof value === "number" ? value : (parseDuration(value) ?? 0);
    return ms > 0 && ms <= DAY_MS && ms;
  });
  const locale = read("locale", (value) => Intl.getCanonicalLocales(value)[0]);
  const timeZone = read("timeZone", (zone) => formatInstant(0, "en", { timeZone: zone }) && zone);
  const headersDigest =
    typeof headers === "function" || options.fetcher || !endpoint
      ? undefined
      : read("headers", () => digestOfHeaders(headers));
  const { snapshot: given, mistake } = readGivenSnapshot(options.snapshot);
  if (mistake) mistakes.push(mistake);
  // No answer is for the tenant "", so a wrong tenant never stands for any tenant.
  const tenant =
    options.tenant == null
      ? (given?.tenant ?? undefined)
      : (read(
          "tenant",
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
    locale: locale ?? DEFAULT_LOCALE,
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
