import { kept, MINUTE_MS } from "../../../core/shared.js";
import type { Source } from "../../config/source.js";
import type { Database } from "../../database.js";
import { fingerprint } from "../../fingerprint.js";
import { queriesOf } from "../../probe/gate.js";
import { toText, type RowOf } from "../sql.js";

// How version 2 told apps without a name apart. Its fingerprints are made here as it made them.

/** What one app has stored of one source id. */
export const ROW_SET = {
  id: String,
  sourceId: String,
  definition: toText,
  /** Its database. Empty for a function, and null where that never answered. */
  place: toText,
  /** What stays of a Postgres server's place when it restarts. */
  site: toText,
  usedUntilMs: Number,
  app: toText,
  heldBy: String,
};
export type RowSet = RowOf<typeof ROW_SET>;

/** Where this app reads a source now. */
interface Location extends Pick<RowSet, "definition" | "place" | "site"> {
  startedAtMs: number;
}

/** A set that was used this shortly before the end of another may have run beside it. */
const LAPSE_MS = 10 * MINUTE_MS;
const START = "extract(epoch FROM pg_postmaster_start_time())";
const SESSION = "current_database(), session_user, current_user, current_setting('search_path')";

/** An origin's fields in version 2, in their order. */
const ORIGIN_KEYS = [
  "kind",
  "read",
  "database",
  "table",
  "value",
  "hasTenantRows",
  "loadedAtColumn",
  "where",
  "tenantColumn",
  "tenantSetting",
  "by",
  "expectGroups",
  "minRows",
];

function version2DefinitionOf({ origin, timeZone, isPerTenant, dependsOn }: Source): string {
  const fields = new Map(Object.entries(origin));
  const known = Object.fromEntries(ORIGIN_KEYS.map((key) => [key, fields.get(key)]));
  const text = JSON.stringify([known, timeZone, isPerTenant, dependsOn], (key, value: unknown) => {
    if (typeof value === "function") return "function";
    return key === "database" ? (value as Database | undefined)?.engine : value;
  });
  return fingerprint(text);
}

async function locate(database: Database, timeoutMs: number): Promise<Partial<Location>> {
  const run = queriesOf(database, timeoutMs);
  if (database.engine === "clickhouse" && database.billed) {
    // Its `identify` may now go by its address.
    const rows = await run("SELECT serverUUID(), currentDatabase(), currentUser(), enabledRoles()");
    return { place: fingerprint(JSON.stringify(rows)) };
  }
  if (database.engine !== "postgres") {
    // What `identify` has covered since then is on its further lines.
    const [identity] = (await database.identify?.(run))?.split("\n") ?? [];
    return identity ? { place: fingerprint(identity) } : {};
  }
  const hash = (value: unknown): string => fingerprint(JSON.stringify(["postgres", value]));
  const place = await run(
    `SELECT ${START}, pg_is_in_recovery(), ${SESSION}, current_setting('TimeZone')`,
  );
  const [site] = await run(
    `SELECT system_identifier, current_setting('port'), ${SESSION} FROM pg_control_system()`,
  ).catch(() => []);
  return { place: hash(place), site: hash(site), startedAtMs: 1000 * Number(place[0]?.[0]) };
}

/** Asks each database once, and never rejects. */
export function createLocator(timeoutMs: number): (source: Source) => Promise<Location> {
  const asked = new Map<Database, Promise<Partial<Location>>>();
  return async (source) => {
    const database = "database" in source.origin ? source.origin.database : undefined;
    const nowhere = {
      definition: version2DefinitionOf(source),
      place: "",
      site: null,
      startedAtMs: 0,
    };
    if (typeof database !== "object") return nowhere;
    const answer = kept(asked, database, () =>
      locate(database, timeoutMs).catch(() => ({ place: null })),
    );
    return { ...nowhere, ...(await answer) };
  };
}

/** Of the sets of one id, newest first: those that this app read, or had before an edit. */
function readHere(app: string, sets: readonly RowSet[], here: Location): RowSet[] {
  const isAtPlace = ({ place }: RowSet): boolean => place !== null && place === here.place;
  // A restored copy has the site of its original, so that counts only with a start that fits a restart.
  const isAtSite = ({ site, usedUntilMs }: RowSet): boolean =>
    site !== null && site === here.site && usedUntilMs < here.startedAtMs;
  const near = sets.filter((set) => isAtPlace(set) || isAtSite(set));
  const alike = near.filter(({ definition }) => definition === here.definition);
  const current = sets.find((set) => set.app === app) ?? alike.find(isAtPlace) ?? alike[0];
  // All functions have the same empty place, and two copies may have restarted.
  if (!current) return here.place === "" ? [] : near.filter(isAtPlace);
  if (current.app !== app && !isAtPlace(current) && alike.length > 1) return [];
  const isEarlier = (set: RowSet): boolean =>
    set.usedUntilMs < current.usedUntilMs - LAPSE_MS && (isAtPlace(set) || !alike.includes(set));
  return [current, ...near.filter(isEarlier)];
}

/** The sets that were read at an app's own place or site, or that are the only ones of their id. */
export function ownSets(
  app: string,
  located: readonly { ofId: readonly RowSet[]; location: Location }[],
): Set<RowSet> {
  const own = new Set(located.flatMap(({ ofId, location }) => readHere(app, ofId, location)));
  const ownPlaces = new Set([...own].map(({ place }) => place));
  // Where one id shows a place to be another deployment's, so is all that only it has.
  const otherPlaces = new Set(
    located
      .filter(({ ofId }) => ofId.some((set) => own.has(set)))
      .flatMap(({ ofId }) => ofId.map(({ place }) => place))
      .filter((place) => place && !ownPlaces.has(place)),
  );
  for (const { ofId } of located) {
    const [only] = ofId;
    if (only && ofId.length === 1 && !otherPlaces.has(only.place)) own.add(only);
  }
  return new Set([...own].filter((set) => set.app === null || set.app === app));
}
