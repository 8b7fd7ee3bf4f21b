import * as v from "valibot";
import type { Duration, SourceFreshness } from "../core/shared.js";
import {
  ConfigError,
  duration,
  fix,
  notASource,
  parseOptions,
  strictOptions,
  text,
  type OptionPath,
} from "../server/config/options.js";
import { describeError } from "../server/errors.js";
import type { Observer } from "../server/observer.js";
import { parseSchedule, parseTime, timeZoneOption } from "../server/values.js";

/** Mutes while everything that is given holds. */
export interface MuteWindow<SourceId extends string = string> {
  /** Default: all. */
  sources?: SourceId | readonly SourceId[];
  from?: Date | string;
  until?: Date | string;
  /** A window that repeats: it opens at each run, and lasts `for`. */
  cron?: string;
  for?: Duration;
  /** The zone of `cron`, and of times that carry none. Default: `"UTC"`. */
  timeZone?: string;
}

/** A source's id, a window, or a function that returns true to mute. */
export type MuteRule<SourceId extends string = string> =
  SourceId | MuteWindow<SourceId> | ((source: SourceFreshness, now: Date) => boolean);

export type IsMuted = (source: SourceFreshness, atMs: number) => boolean;

const windowSchema = strictOptions({
  sources: v.optional(v.unknown()),
  from: v.optional(v.unknown()),
  until: v.optional(v.unknown()),
  cron: v.optional(text('try "0 2 * * 0"')),
  for: v.optional(duration()),
  timeZone: timeZoneOption,
});

/** Throws for an id that may not be muted. */
type CheckId = (id: unknown, path: OptionPath) => void;

function parseIds(option: unknown, path: OptionPath, checkId: CheckId): Set<unknown> {
  const ids = new Set([option].flat());
  for (const id of ids) checkId(id, path);
  return ids;
}

function parseWindow(option: unknown, path: OptionPath, checkId: CheckId): IsMuted {
  const window = parseOptions(windowSchema, option, path);
  const { sources, cron, for: forMs, timeZone } = window;
  function instant(key: "from" | "until"): number | undefined {
    if (window[key] === undefined) return undefined;
    const read = parseTime(window[key], timeZone);
    if ("asOfMs" in read) return read.asOfMs;
    throw new ConfigError([...path, key], fix('try "2026-06-15 18:00"')({ input: window[key] }));
  }
  const [fromMs = -Infinity, untilMs = Infinity] = [instant("from"), instant("until")];
  if (fromMs >= untilMs) throw new ConfigError([...path, "until"], "is not after from; swap them");
  if ((cron === undefined) !== (forMs === undefined)) {
    const advice = 'is missing; give both, such as { cron: "0 2 * * 0", for: "2h" }';
    throw new ConfigError([...path, cron ? "for" : "cron"], advice);
  }
  if ([sources, cron, window.from, window.until].every((value) => value === undefined)) {
    throw new ConfigError(path, "would mute everything for ever; add sources, until or cron");
  }
  const ids = sources === undefined ? null : parseIds(sources, [...path, "sources"], checkId);
  const next = cron ? parseSchedule(cron, timeZone, [...path, "cron"]) : null;
  // croner is slow, and the sources of a pass ask about the same second.
  let known = { second: NaN, isOpen: false };
  function isOpen(atMs: number): boolean {
    const second = Math.floor(atMs / 1000);
    if (known.second !== second)
      known = { second, isOpen: (next?.(atMs - (forMs ?? 0)) ?? Infinity) <= atMs };
    return known.isOpen;
  }
  return ({ id }, atMs) =>
    (!ids || ids.has(id)) && atMs >= fromMs && atMs < untilMs && (!next || isOpen(atMs));
}

/** A rule that is broken mutes nothing. */
function guarded(
  rule: (source: SourceFreshness, now: Date) => unknown,
  { report }: Observer,
): IsMuted {
  let isReported = false;
  return (source, atMs) => {
    try {
      const answer = rule(source, new Date(atMs));
      if (!(answer instanceof Promise)) return Boolean(answer);
      answer.catch(() => {});
      throw new Error("it returned a promise; return a boolean");
    } catch (error) {
      if (!isReported) report(`mute failed, so nothing is muted by it: ${describeError(error)}`);
      isReported = true;
      return false;
    }
  };
}

/** Where `sourcesMayCome`, as imported ones do, a rule may name one that is absent now. */
export function parseMute(option: unknown, observer: Observer, sourcesMayCome: boolean): IsMuted {
  const { sources } = observer;
  const checkId: CheckId = (id, path) => {
    const isAllowed = typeof id === "string" && (sourcesMayCome || sources.has(id));
    if (!isAllowed) throw notASource(path, id, sources.keys());
  };
  const ids = new Set<unknown>();
  const rules: IsMuted[] = [({ id }) => ids.has(id)];
  for (const [at, rule] of [option ?? []].flat().entries()) {
    const path = Array.isArray(option) ? ["mute", at] : ["mute"];
    if (typeof rule === "string") parseIds(rule, path, checkId).forEach((id) => ids.add(id));
    else if (typeof rule === "function") rules.push(guarded(rule as () => unknown, observer));
    else rules.push(parseWindow(rule, path, checkId));
  }
  return (source, atMs) => rules.some((rule) => rule(source, atMs));
}
