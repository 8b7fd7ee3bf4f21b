import type { FreshnessSnapshot } from "../core/shared.js";
import {
  describesData,
  hasChanged,
  isAhead,
  readingsOf,
  type ParsedReading,
  type ParsedReadings,
} from "./reading.js";

/** A tile, a hook or the provider itself, as its props describe the data that it draws. */
export interface Part {
  /** The same for as long as it is mounted. */
  key: object;
  /** By default, all that the provider has. */
  sources?: string[];
  snapshot?: FreshnessSnapshot;
  /** Its data comes with a snapshot, which may still be on its way. */
  expectsSnapshot?: boolean;
  /** What it was given as a snapshot is not one. */
  isUnreadable?: boolean;
  onNewData?: (sources: string[]) => unknown;
  /** The name of the tie of its queries. */
  tie?: string;
}

/** What is known of a part's data. */
export interface Holding {
  part: Part;
  /** What the data came with, or a later reading of the same data. */
  readings: ParsedReadings;
  /** For the provider: the last readings that all tiles and queries had caught up with. */
  lastDrawn?: ParsedReadings;
  /** It was asked for newer data, and none came. */
  hasFailed?: boolean;
}

/** What a part, or one of the app's queries, holds of one source. */
export interface Held {
  /** With none, it is loading, or unknown if it has failed. */
  reading: ParsedReading | undefined;
  hasFailed?: boolean;
  part?: Part;
  /** For a query: the names of the ties that it belongs to. */
  ties?: string[];
}

/** Whether two readings, or the lack of both, stand for the same data. */
export function isSameData(held?: ParsedReading, other?: ParsedReading): boolean {
  return held && other ? !hasChanged(held, other) : held === other;
}

/** A later reading of the same data can bring a later sync, or a new SLA. */
export function confirmed(held: ParsedReading, latest: ParsedReading | undefined): ParsedReading {
  return latest && describesData(latest) && !hasChanged(held, latest) ? latest : held;
}

/** The same, for data that nothing will reload when its first reading turns out to be useless. */
export function assumed(held: ParsedReading | undefined, latest: ParsedReading): ParsedReading {
  if (!held) return latest;
  // After a failed check the first real reading is the baseline, though the data may be older.
  const isBaseline = !describesData(held) && hasChanged(held, latest);
  return isBaseline ? { ...latest, isOlderData: true } : confirmed(held, latest);
}

/** Whether the data must be loaded, or loaded again. */
export function isWanting({ reading }: Held, latest: ParsedReading): boolean {
  return !reading || (hasChanged(reading, latest) && !isAhead(reading, latest));
}

/** A tile that has no snapshot yet has no data on the page. */
export function isAwaitingSnapshot({ part, reading, hasFailed }: Held): boolean {
  return Boolean(part?.expectsSnapshot) && !reading && !hasFailed;
}

/** The holding of a part with these props, given what was known under its earlier ones. */
export function holdingOf(part: Part, known?: Holding): Holding {
  const { snapshot } = part;
  if (known && known.part.snapshot === snapshot) return { ...known, part };
  if (!snapshot) return { part, readings: new Map() };

  // A cache gives the same data again with its old snapshot, and what polls added to that stays.
  const earlier = known?.part.snapshot?.tenant === snapshot.tenant ? known : undefined;
  const readings = new Map<string, ParsedReading>();
  let hasFailed = earlier?.hasFailed;
  for (const [id, reading] of readingsOf(snapshot)) {
    const before = earlier?.readings.get(id);
    const isLater = before && before.answeredMs > reading.answeredMs;
    readings.set(id, isLater ? confirmed(reading, before) : reading);
    hasFailed &&= isSameData(before, readings.get(id));
  }
  return { part, readings, hasFailed };
}
