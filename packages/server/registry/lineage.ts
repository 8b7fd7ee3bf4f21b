import type { Source } from "../config/source.js";
import { diagnose } from "../problems.js";
import type { Entry } from "./entry.js";
import { periodAt, periodsOf, type Period, type UpstreamReading } from "./periods.js";
import type { LateUpstream, Lineage, Reading } from "./reading.js";
import type { Registry } from "./registry.js";
import { earlier } from "./times.js";

export interface LineageParts {
  registry: Registry;
  /** Resolves when the entry has a current reading. */
  refresh(entry: Entry): Promise<void> | undefined;
  /** Stored readings from around a moment. None without a store. */
  pastReadings(entry: Entry, atMs: number): Promise<UpstreamReading[]>;
}

/** What an entry is built from. A source with no limit is never late, so its own upstream counts. */
export function upstreamEntries({ source, tenant }: Entry, registry: Registry): Entry[] {
  const ids = new Set(source.dependsOn);
  const entries: Entry[] = [];
  for (const id of ids) {
    const upstream: Source | undefined = registry.sources.get(id);
    const entry = upstream?.sla.limits && registry.entryOf(upstream, tenant);
    if (entry) entries.push(entry);
    else for (const further of upstream?.dependsOn ?? []) ids.add(further);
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

/** Undefined where nothing shows that the source was in time at that moment, or late. */
async function periodOf(
  entry: Entry,
  atMs: number,
  parts: LineageParts,
): Promise<Period | undefined> {
  async function lookAgain(): Promise<void> {
    entry.expire();
    await parts.refresh(entry);
  }

  await parts.refresh(entry);
  if (mayBeCutShort(entry, atMs)) await lookAgain();
  const seen = periodAt(entry.periods, atMs);
  if (seen?.late) return seen;
  const past = await parts.pastReadings(entry, atMs);
  const stored = past.flatMap((reading) => periodsOf(entry.source.id, reading));
  const known = (): Period | undefined => periodAt([...entry.periods, ...stored], atMs);
  // Its cached reading is from before the build, and only a later one can speak of that moment.
  if (!known() && (entry.reading?.askedAtMs ?? Infinity) < atMs) await lookAgain();
  const period = known();
  if (period?.late) return period;
  const own = entry.reading?.lineage;
  const wasBuiltFromUnknown = own?.unknown != null && own.builtAtMs <= atMs;
  return period?.isLacking || wasBuiltFromUnknown ? undefined : period;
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
  const periods = await Promise.all(upstream.map((one) => periodOf(one, builtAtMs, parts)));
  const unknown = upstream[periods.indexOf(undefined)];
  return {
    builtAtMs,
    late: periods.reduce(
      (late, period) => earliestOf(late, period?.late ?? null),
      previous?.late ?? null,
    ),
    unknown: unknown ? (unknown.reading?.lineage?.unknown ?? unknown.source.id) : null,
  };
}

/** A table is no fresher than what it was built from. */
export async function withLineage(
  entry: Entry,
  reading: Reading,
  parts: LineageParts,
): Promise<Reading> {
  // An empty table, as in the middle of a rebuild, leaves the last build's verdict for its return.
  if (reading.asOfMs === null) return { ...reading, lineage: entry.reading?.lineage ?? null };
  const lineage = await lineageAt(entry, reading.lastLoadedAtMs ?? reading.asOfMs, parts);
  const own = reading.problem?.reason === "upstream-unknown" ? null : reading.problem;
  const problem = own ?? (lineage.unknown === null ? null : diagnose("upstream-unknown"));
  return { ...reading, lineage, problem };
}
