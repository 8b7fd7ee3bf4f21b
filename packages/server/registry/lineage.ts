import { diagnose } from "../problems.js";
import type { Store } from "../store/index.js";
import type { Entry } from "./entry.js";
import { periodAt, periodsOf, type Period } from "./periods.js";
import type { LateUpstream, Lineage, Reading } from "./reading.js";
import type { Registry } from "./registry.js";
import { earlier, judgedAt } from "./times.js";

export interface LineageParts {
  registry: Registry;
  store: Store | undefined;
  /** Resolves when the entry has a current reading. */
  refresh: (entry: Entry) => Promise<void> | undefined;
}

const NO_HISTORY = diagnose("upstream-unknown");
const WAS_LACKING = diagnose("upstream-unknown", {
  fix: "An upstream source was short of rows at the build. Build this source again once that is loaded.",
});
const NO_BUILD_TIME = diagnose("upstream-unknown", {
  fix: "dependsOn needs the time of the build, and this source gives only a date. Set loadedAtColumn to a column that the build stamps, or give lastLoadedAt from read.",
});

/** What an entry is built from. A source with no limit is never late, so its own upstream counts. */
export function upstreamEntries(entry: Entry, registry: Registry): Entry[] {
  const ids = new Set(entry.source.dependsOn);
  const entries: Entry[] = [];
  for (const id of ids) {
    const source = registry.sources.get(id);
    const upstream = source?.sla.limits && registry.entryBeside(entry, id);
    if (upstream) entries.push(upstream);
    else for (const further of source?.dependsOn ?? []) ids.add(further);
  }
  return entries;
}

/**
 * Whether the time that earlier readings promised may have been cut short before a moment, and
 * only another look can tell:
 *
 *     in time until 13:00 ── 12:10 seen late, or empty ── 12:11 the build
 *     in time until 13:00 ── 12:10 built again, unseen, from late data ── 12:11 the build
 */
function mayBeCutShort({ source, reading, periods }: Entry, atMs: number): boolean {
  if (!reading || reading.askedAtMs >= atMs) return false;
  const last = periodAt(periods, reading.askedAtMs);
  return Boolean(last?.late ?? last?.isLacking) || source.dependsOn.length > 0;
}

/** Resolves when the entry has a reading from no earlier than a moment. */
async function lookAgain(entry: Entry, atMs: number, parts: LineageParts): Promise<void> {
  entry.expire();
  // Only a warehouse's marks are prompt enough to speak of a build that has just happened.
  if (!entry.reading?.isBilled) entry.demand(Math.min(atMs, parts.registry.now()));
  await parts.refresh(entry);
}

/** What an upstream source was at a moment, as far as any reading shows. */
async function periodOf(
  entry: Entry,
  atMs: number,
  parts: LineageParts,
): Promise<Period | undefined> {
  await parts.refresh(entry);
  if (mayBeCutShort(entry, atMs)) await lookAgain(entry, atMs, parts);
  const seen = periodAt(entry.periods, atMs);
  if (seen?.late && atMs <= seen.toMs) return seen;
  const past = (await parts.store?.history.around(entry, atMs)) ?? [];
  const stored = past.flatMap((reading) => periodsOf(entry.source.id, reading));
  const known = (): Period | undefined => periodAt([...entry.periods, ...stored], atMs);
  // Its cached reading is from before the build, and only a later one can speak of that moment.
  if (!known() && (entry.reading?.askedAtMs ?? Infinity) < atMs)
    await lookAgain(entry, atMs, parts);
  return known();
}

/** A replica that lags looks late while the build reads the primary. Once it shows the build, it can tell. */
async function mayHaveLagged(
  entry: Entry,
  late: LateUpstream,
  parts: LineageParts,
): Promise<boolean> {
  const { origin, sla } = entry.source;
  if (origin.kind === "read" || origin.replicas.length === 0) return false;
  const hasMovedOn = (): boolean => (entry.timesUnder(sla).warnAtMs ?? 0) > late.warnAtMs;
  if (!hasMovedOn()) await lookAgain(entry, parts.registry.now(), parts);
  return hasMovedOn();
}

/** What one upstream source passes on to a build. */
async function lineageFrom(entry: Entry, builtAtMs: number, parts: LineageParts): Promise<Lineage> {
  const period = await periodOf(entry, builtAtMs, parts);
  if (period?.late) {
    return (await mayHaveLagged(entry, period.late, parts))
      ? { builtAtMs, late: null, unknown: entry.source.id }
      : { builtAtMs, late: period.late, unknown: null };
  }
  const own = entry.reading?.lineage;
  if (own?.unknown != null && own.builtAtMs <= builtAtMs) return { ...own, builtAtMs, late: null };
  if (period && !period.isLacking) return { builtAtMs, late: null, unknown: null };
  return { builtAtMs, late: null, unknown: entry.source.id, wasLacking: period !== undefined };
}

/** The earliest of their times, under the name of the one that was late first. */
function earliestOf(a: LateUpstream | null, b: LateUpstream | null): LateUpstream | null {
  if (!a || !b) return a ?? b;
  return {
    ...(b.warnAtMs < a.warnAtMs ? b : a),
    asOfMs: Math.min(a.asOfMs, b.asOfMs),
    staleAtMs: earlier(a.staleAtMs, b.staleAtMs),
  };
}

async function lineageAt(entry: Entry, builtAtMs: number, parts: LineageParts): Promise<Lineage> {
  const previous = entry.reading?.lineage?.builtAtMs === builtAtMs ? entry.reading.lineage : null;
  // A verdict lasts until the next build, also when the upstream source recovers first.
  if (previous?.unknown === null) return previous;
  const upstream = upstreamEntries(entry, parts.registry);
  const each = await Promise.all(upstream.map((one) => lineageFrom(one, builtAtMs, parts)));
  const late = each.reduce((first, one) => earliestOf(first, one.late), previous?.late ?? null);
  const unknown = each.find((one) => one.wasLacking) ?? each.find((one) => one.unknown !== null);
  return { unknown: null, ...unknown, builtAtMs, late };
}

/** A table is no fresher than what it was built from. */
export async function withLineage(
  entry: Entry,
  reading: Reading,
  parts: LineageParts,
): Promise<Reading> {
  const { asOfMs, asOfDay, lastLoadedAtMs } = reading;
  // An empty table, as in the middle of a rebuild, leaves the last build's verdict for its return.
  if (asOfMs === null) return { ...reading, lineage: entry.reading?.lineage ?? null };
  const own = reading.problem?.reason === "upstream-unknown" ? null : reading.problem;
  const judgedAtMs = judgedAt(entry.source, asOfMs, reading.lastSyncMs) ?? asOfMs;
  const isSynced = judgedAtMs > asOfMs;
  const builtAtMs = Math.max(lastLoadedAtMs ?? asOfMs, isSynced ? judgedAtMs : -Infinity);

  const [first] = upstreamEntries(entry, parts.registry);
  if (first && asOfDay !== null && lastLoadedAtMs === null && !isSynced) {
    const lineage = { builtAtMs, late: null, unknown: first.source.id };
    return { ...reading, lineage, problem: own ?? NO_BUILD_TIME };
  }
  const lineage = await lineageAt(entry, builtAtMs, parts);
  const unknown = lineage.wasLacking ? WAS_LACKING : NO_HISTORY;
  return { ...reading, lineage, problem: own ?? (lineage.unknown === null ? null : unknown) };
}
