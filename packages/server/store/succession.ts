import { DAY_MS, MINUTE_MS } from "../../core/shared.js";

/** How a monitor's passes have followed each other. */
export interface Rhythm {
  passes: number | null;
  passedAtMs: number | null;
  /** The longest gap of late. */
  passGapMs: number | null;
  /** Until then, silence is only the wait for the next pass. */
  awaitedUntilMs: number | null;
}

/** What one app means by one source id. The rows of every other table carry its key. */
export interface Definition extends Rhythm {
  key: string;
  /** Empty for an app without one. */
  name: string;
  source: string;
  /** `version-1` lasts until an app with that id takes the key. */
  kind: "app" | "one-shot" | "version-1";
  digest: string | null;
  /** Null while its database has never said who it is. */
  place: string | null;
  /** What stays of its place when the server restarts, where an engine tells that apart. */
  site: string | null;
  /** Since when it has been in use, without a long silence or a jump of the clock. */
  sinceMs: number;
  renewedAtMs: number;
  /** When it was last renewed after being over. */
  resumedAtMs: number | null;
  /** Null keeps its history for ever. */
  retentionMs: number | null;
  /** When an instance last asked for that retention. */
  retentionAtMs: number | null;
}

/** What tells definitions of one id apart. */
export type Meaning = Pick<Definition, "name" | "digest" | "place">;

/** Where a source is read, and since when that server has been running. */
export type Location = Pick<Definition, "place" | "site"> & { startedAtMs: number | null };

/** Far longer than the minute between two renewals, and than a restart. */
export const LAPSE_MS = 10 * MINUTE_MS;

export function overAtMs({ renewedAtMs, awaitedUntilMs }: Definition): number {
  return Math.max(renewedAtMs + LAPSE_MS, awaitedUntilMs ?? -Infinity);
}

export function isOver(definition: Definition, nowMs: number): boolean {
  return definition.kind === "one-shot" || overAtMs(definition) < nowMs;
}

function readsTheSame(a: Meaning, b: Meaning): boolean {
  return a.digest === b.digest && a.place === b.place;
}

function isElsewhere(a: Meaning, b: Meaning): boolean {
  return a.place !== null && b.place !== null && a.place !== b.place;
}

/** Two that ran side by side for a day are two apps, and neither follows the other. */
function mayFollow(earlier: Definition, later: Definition): boolean {
  if (later.kind !== "app" || later.key === earlier.key) return false;
  if (earlier.kind === "version-1") return true;
  if (earlier.kind === "one-shot") return earlier.renewedAtMs <= later.sinceMs;
  const hasGainedName = earlier.name === "" && earlier.digest === later.digest;
  if (earlier.name !== later.name && !hasGainedName) return false;
  // One that ran on another database all the while, as production does beside staging.
  const ranThrough = (later.resumedAtMs ?? later.sinceMs) < earlier.sinceMs;
  if (ranThrough && isElsewhere(earlier, later)) return false;
  const togetherMs = earlier.renewedAtMs - Math.max(earlier.sinceMs, later.sinceMs);
  return togetherMs < DAY_MS || (earlier.name === later.name && readsTheSame(earlier, later));
}

/** Of those that outlived it: one that reads the same rows, or else the one that began as it ended. */
function nextAfter(earlier: Definition, all: readonly Definition[]): Definition | undefined {
  const rank = (later: Definition): number => Number(!readsTheSame(earlier, later));
  const distanceMs = (later: Definition): number => Math.abs(later.sinceMs - earlier.renewedAtMs);
  const hasOutlived = (later: Definition): boolean =>
    earlier.kind !== "app" || later.renewedAtMs > earlier.renewedAtMs;
  return all
    .filter((later) => mayFollow(earlier, later) && hasOutlived(later))
    .sort((a, b) => rank(a) - rank(b) || distanceMs(a) - distanceMs(b) || (a.key < b.key ? -1 : 1))
    .at(0);
}

/**
 * Who has a definition's history now: itself, until it is over and another has followed. This is
 * worked out each time and never stored, so one that comes back has its rows again.
 */
export function heirOf(
  definition: Definition,
  all: readonly Definition[],
  nowMs: number,
): Definition {
  const next = isOver(definition, nowMs) ? nextAfter(definition, all) : undefined;
  return next ? heirOf(next, all, nowMs) : definition;
}

/** Silent since about the time that `own` began, or came back as in a rollback. */
export function mayPrecede(other: Definition, own: Definition): boolean {
  const beganMs = Math.max(own.sinceMs, own.resumedAtMs ?? -Infinity);
  const hasFallenSilent = other.sinceMs <= beganMs && other.renewedAtMs < beganMs + LAPSE_MS;
  return hasFallenSilent && mayFollow(other, own);
}

/** Whether both have been renewed since the other began, under one id and for different rows. */
export function isRival(other: Definition, own: Definition, nowMs: number): boolean {
  return (
    other.kind === "app" &&
    other.name === own.name &&
    (other.digest !== own.digest || isElsewhere(other, own)) &&
    !isOver(other, nowMs) &&
    other.renewedAtMs > own.sinceMs &&
    own.renewedAtMs > other.sinceMs
  );
}

/** The stored definition that an app goes on with. `heldKey` is the one that it had until now. */
export function continuedBy(
  meaning: Meaning & Location,
  all: readonly Definition[],
  { heldKey, nowMs }: { heldKey: string | undefined; nowMs: number },
): Definition | undefined {
  const named = all
    .filter(({ kind, name }) => kind === "app" && name === meaning.name)
    .sort((a, b) => a.sinceMs - b.sinceMs || (a.key < b.key ? -1 : 1));
  const same = named.find(
    (one) => meaning.name !== "" || one.key === heldKey || readsTheSame(one, meaning),
  );
  const hasRestartedSince = ({ site, renewedAtMs }: Definition): boolean =>
    site !== null && site === meaning.site && renewedAtMs < (meaning.startedAtMs ?? -Infinity);
  // A database that is down cannot say who it is, and one that has restarted says something new.
  // Where only one could be meant, it is that one.
  const possible = named.filter(
    (one) =>
      one.digest === meaning.digest &&
      (one.place === null || meaning.place === null || hasRestartedSince(one)) &&
      heirOf(one, all, nowMs) === one,
  );
  const guessed = possible.length === 1 ? possible[0] : undefined;
  return same ?? guessed ?? all.find(({ kind }) => kind === "version-1");
}
