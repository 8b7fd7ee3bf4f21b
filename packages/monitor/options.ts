import * as v from "valibot";
import { MINUTE_MS, type Duration } from "../core/shared.js";
import {
  ConfigError,
  duration,
  fix,
  keyed,
  listOf,
  parseOptions,
  show,
  strictOptions,
  suggest,
} from "../server/config/options.js";
import type { Observer } from "../server/observer.js";
import { parseSchedule, timerOption, timeZoneOption, type Schedule } from "../server/values.js";
import type { Notifier } from "./alert.js";
import { createRoutes, type Routes } from "./delivery/routes.js";
import { parseMute, type IsMuted, type MuteRule } from "./mute.js";
import { adviseTenants, type TenantsOption } from "./tenants.js";

export interface MonitorOptions<SourceId extends string = string> {
  /** How often to check: a duration or a cron. Default: `"1m"`. */
  every?: Duration;
  /** The zone of a cron in `every`. Default: `"UTC"`. */
  timeZone?: string;
  /** Gets the alerts that `owners` does not place. Default: they go to `onError`. */
  notify?: Notifier | readonly Notifier[];
  /** The notifiers for each `owner`. */
  owners?: Record<string, Notifier | readonly Notifier[]>;
  /** How long a reading must stay unknown, or moved back, before that counts. Default: `"5m"`. */
  confirmAfter?: Duration;
  /** How often to remind an owner of incidents that stay open, or `"never"`. Default: `"1d"`. */
  remindEvery?: Duration;
  /** The address of the status page, for a link in each alert. */
  statusUrl?: string;
  /**
   * The tenants to watch, asked for at each check. Needed where a source is per tenant.
   *
   * @example tenants: () => activeOrgIds()
   */
  tenants?: TenantsOption;
  /** Holds alerts back. Incidents, metrics and history go on. */
  mute?: MuteRule<SourceId> | readonly MuteRule<SourceId>[];
}

export interface MonitorConfig {
  nextCheck: Schedule;
  confirmAfterMs: number;
  remindEveryMs: number;
  statusUrl: string | null;
  tenants: TenantsOption | undefined;
  isMuted: IsMuted;
  routes: Routes;
}

/** It goes into every alert, so it must not hold a login. */
function isPageUrl(value: unknown): boolean {
  if (typeof value !== "string" || !URL.canParse(value)) return false;
  const { protocol, username, password } = new URL(value);
  return /^https?:$/.test(protocol) && !username && !password;
}

const notifiers = listOf(
  v.custom<Notifier>(
    (notifier) => typeof notifier === "function",
    // The value is not quoted: it is most likely a webhook's URL.
    "is not a notifier; give one such as slack(url), or a function of the alert",
  ),
);

const optionsSchema = strictOptions({
  every: v.optional(v.unknown(), "1m"),
  timeZone: timeZoneOption,
  notify: v.optional(notifiers, []),
  owners: v.optional(
    v.pipe(
      keyed('give an object such as { "data-eng": slack(url) }'),
      v.record(v.string(), notifiers),
    ),
    {},
  ),
  confirmAfter: v.optional(duration({ allowZero: true }), "5m"),
  remindEvery: v.optional(v.unknown(), "1d"),
  statusUrl: v.optional(
    v.custom<string>(
      isPageUrl,
      'is not the address of a page; give one without a login, such as "https://status.example.com"',
    ),
  ),
  tenants: v.optional(
    v.custom<TenantsOption>(
      (tenants) => typeof tenants === "function" || Array.isArray(tenants),
      fix("give a list of tenants, or a function that returns one"),
    ),
  ),
  mute: v.optional(v.unknown()),
});

function parseEvery(every: unknown, timeZone: string): Schedule {
  const isCron = typeof every === "string" && /^\s*@|\*|^\s*([\d,/-]+\s+){2}/.test(every);
  if (isCron) return parseSchedule(every, timeZone, ["every"]);
  const everyMs = parseOptions(timerOption(), every, ["every"]);
  return (afterMs) => afterMs + everyMs;
}

/** Not an error: sources that are discovered or imported may gain that owner later. */
function reportIdleOwners(names: readonly string[], { sources, report }: Observer): void {
  const owners = new Set(Array.from(sources.values(), ({ owner }) => owner ?? []).flat());
  for (const name of names.filter((known) => !owners.has(known))) {
    const advice = owners.size > 0 ? suggest(name, [...owners]) : "give its sources an owner";
    report(`owners.${name}: no source has the owner ${show(name)}; ${advice}`);
  }
}

function parseRemindEvery(option: unknown): number {
  if (option === "never") return Infinity;
  const often = v.minValue<number, number, string>(
    5 * MINUTE_MS,
    'is under 5 minutes; try "1d", or "never"',
  );
  return parseOptions(v.pipe(duration(), often), option, ["remindEvery"]);
}

export function parseMonitorOptions(
  input: unknown,
  observer: Observer,
  sourcesMayCome: boolean,
): MonitorConfig {
  const options = parseOptions(optionsSchema, input);
  const { tenants, statusUrl = null } = options;
  const missing = tenants ? undefined : adviseTenants(observer);
  if (missing) throw new ConfigError(["tenants"], missing);
  const config = {
    nextCheck: parseEvery(options.every, options.timeZone),
    confirmAfterMs: options.confirmAfter,
    remindEveryMs: parseRemindEvery(options.remindEvery),
    statusUrl,
    tenants,
    isMuted: parseMute(options.mute, observer, sourcesMayCome),
    routes: createRoutes(observer, options.notify, options.owners),
  };
  reportIdleOwners(Object.keys(options.owners), observer);
  return config;
}
