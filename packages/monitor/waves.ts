import type { Entry, Observer, Source } from "../server/observer.js";
import { waitFor } from "../server/timers.js";
import { inputsOf } from "./incidents/source-facts.js";

/** The entries whose checks have ended so far in a pass. */
export interface Wave {
  entries: Entry[];
  /** Those that are watched. None while their list is awaited. */
  tenants: ReadonlySet<string>;
  isFirst: boolean;
  isLast: boolean;
}

interface WaveOptions {
  listTenants: () => Promise<ReadonlySet<string>>;
  needsSecondLook: (entry: Entry) => boolean;
  /** Ends the wait for slow sources. */
  stopped: Promise<void>;
}

/** How long the sources that have answered wait for the rest. */
const WAVE_MS = 1000;

/**
 * Refreshes every entry, and gives them in waves so that a locked table holds up no other source.
 * A source's tenants come together, and not before its sync and the sources that it is built from.
 */
export async function* checkInWaves(
  observer: Observer,
  { listTenants, needsSecondLook, stopped }: WaveOptions,
): AsyncIterable<Wave> {
  const sources = [...observer.sources.values()];
  const answered = new Map<Source, Entry[]>();
  let listing: Promise<ReadonlySet<string>> | undefined;
  let tenants: ReadonlySet<string> = new Set();

  async function check(source: Source): Promise<void> {
    if (source.isPerTenant) tenants = await (listing ??= listTenants());
    const watched = source.isPerTenant ? [...tenants] : [null];
    const entries = watched.flatMap((tenant) => observer.entryOf(source, tenant) ?? []);
    await Promise.all(entries.flatMap((entry) => observer.refresh(entry) ?? []));
    const unconfirmed = entries.filter(needsSecondLook);
    await Promise.all(unconfirmed.flatMap((entry) => observer.recheck(entry) ?? []));
    for (const id of inputsOf(source)) await checks.get(id);
    answered.set(source, entries);
  }

  const checks = new Map(sources.map((source) => [source.id, check(source)]));
  const ended = Promise.race([Promise.all(checks.values()), stopped]).then(() => true);
  for (let isLast = false, given = -1; !isLast;) {
    isLast = (await waitFor(ended, WAVE_MS)) ?? false;
    if (!isLast && answered.size === given) continue;
    const isFirst = given < 0;
    given = answered.size;
    const entries = sources.flatMap((source) => answered.get(source) ?? []);
    yield { entries, tenants, isFirst, isLast };
  }
}
