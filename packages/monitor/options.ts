import * as v from "valibot";
import type { Duration } from "../core/shared.js";
import {
  duration,
  fix,
  isRecord,
  listOf,
  parseOptions,
  parseSchedule,
  show,
  strictOptions,
  suggest,
  timerOption,
  timeZoneOption,
  type Runtime,
  type Schedule,
} from "../server/shared.js";
import type { Notifier } from "./alert.js";
import type { Rules } from "./decide.js";
import { parseMute, type MuteRule } from "./mute.js";
import { createReceivers, type Receivers } from "./receivers.js";
import type { Subject } from "./subject.js";

export interface MonitorOptions<SourceId extends string = string> {
  /** How often to check: a duration or a cron. Default: `"1m"`. */
  every?: Duration;
  /** The zone of a cron in `every`. Default: `"UTC"`. */
  timeZone?: string;
  /** Gets the alerts that `owners` does not place. Default: they go to `onError`. */
  notify?: Notifier | readonly Notifier[];
  /** The notifiers for each `owner`. */
  owners?: Record<string, Notifier | readonly Notifier[]>;
  /** How long a source must be unknown before that is an incident. Default: `"5m"`. */
  confirmAfter?: Duration;
  /** Holds alerts back. Incidents, metrics and history go on. */
  mute?: MuteRule<SourceId> | readonly MuteRule<SourceId>[];
}

export interface MonitorConfig extends Rules {
  nextCheck: Schedule;
  receivers: Receivers;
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
      v.custom<Record<string, unknown>>(
        isRecord,
        fix('give an object such as { "data-eng": slack(url) }'),
      ),
      v.record(v.string(), notifiers),
    ),
    {},
  ),
  confirmAfter: v.optional(duration({ allowZero: true }), "5m"),
  mute: v.optional(v.unknown()),
});

function parseEvery(every: unknown, timeZone: string): Schedule {
  const isCron = typeof every === "string" && /^\s*@|\*|^\s*([\d,/-]+\s+){2}/.test(every);
  if (isCron) return parseSchedule(every, timeZone, ["every"]);
  const everyMs = parseOptions(timerOption(), every, ["every"]);
  return (afterMs) => afterMs + everyMs;
}

/** Not an error: sources that are discovered or imported may gain that owner later. */
function reportIdleOwners(names: readonly string[], { config, report }: Runtime): void {
  const owners = new Set(Array.from(config.sources.values(), ({ owner }) => owner ?? []).flat());
  for (const name of names.filter((known) => !owners.has(known))) {
    const advice = owners.size > 0 ? suggest(name, [...owners]) : "give its sources an owner";
    report(`owners.${name}: no source has the owner ${show(name)}; ${advice}`);
  }
}

export function parseMonitorOptions(
  input: unknown,
  runtime: Runtime,
  subjects: ReadonlyMap<string, Subject>,
): MonitorConfig {
  const options = parseOptions(optionsSchema, input);
  const config = {
    nextCheck: parseEvery(options.every, options.timeZone),
    confirmAfterMs: options.confirmAfter,
    isMuted: parseMute(options.mute, runtime),
    receivers: createReceivers(runtime, subjects, options.notify, options.owners),
  };
  reportIdleOwners(Object.keys(options.owners), runtime);
  return config;
}
