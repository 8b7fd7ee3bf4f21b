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

interface Pass {
  listTenants(): Promise<ReadonlySet<string>>;
  /** Those whose trouble this pass would confirm, with no check since it became old enough. */
  unconfirmed(entries: Entry[]): Promise<Entry[]>;
  /** Ends the wait for slow sources. */
  stop: AbortSignal;
}

/** How long the sources that have answered wait for the rest. */
const WAVE_MS = 1000;

/**
 * Refreshes every entry, and gives them in waves so that a locked table holds up no other source.
 * A source's tenants come together, and not before its sync and the sources that it is built from.
 */
export async function* checkInWaves(observer: Observer, pass: Pass): AsyncIterable<Wave> {
  const sources = [...observer.sources.values()];
  const answered = new Map<Source, Entry[]>();
  const listing = sources.some(({ isPerTenant }) => isPerTenant) ? pass.listTenants() : undefined;
  let listed: ReadonlySet<string> = new Set();

  async function check(source: Source): Promise<void> {
    if (source.isPerTenant && listing) listed = await listing;
    const tenants = source.isPerTenant ? [...listed] : [null];
    const entries = tenants.flatMap((tenant) => observer.entryOf(source, tenant) ?? []);
    await Promise.all(entries.flatMap((entry) => observer.refresh(entry) ?? []));
    const unconfirmed = await pass.unconfirmed(entries);
    await Promise.all(unconfirmed.flatMap((entry) => observer.recheck(entry) ?? []));
    for (const id of inputsOf(source)) await checks.get(id);
    answered.set(source, entries);
  }

  const checks = new Map(sources.map((source) => [source.id, check(source)]));
  const over = new AbortController();
  const ended = new Promise<true>((resolve, reject) => {
    pass.stop.addEventListener("abort", () => resolve(true), over);
    Promise.all(checks.values()).then(() => resolve(true), reject);
  });

  for (let isLast = false, given = -1; !isLast;) {
    isLast = (await waitFor(ended, WAVE_MS)) ?? false;
    if (isLast) over.abort();
    else if (answered.size === given) continue;
    const isFirst = given < 0;
    given = answered.size;
    const entries = sources.flatMap((source) => answered.get(source) ?? []);
    yield { entries, tenants: listed, isFirst, isLast };
  }
}
