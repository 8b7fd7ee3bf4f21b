import { MINUTE_MS } from "../../../core/shared.js";
import type { StoreParts } from "../parts.js";
import { despiteRaces, Sql, toNumber } from "../sql.js";
import { claimUnnamed } from "./claims.js";
import { TABLES, VERSION } from "./tables.js";
import { hasApps, upgradeFrom } from "./upgrade.js";

/** An upgrade copies the history, which can take longer than any check may. */
const UPGRADE_TIMEOUT_MS = 10 * MINUTE_MS;

async function versionOf(sql: Sql): Promise<number> {
  try {
    const [row] = await sql.query("SELECT max(version) FROM freshness_schema");
    return toNumber(row?.[0]) ?? 0;
  } catch (error) {
    if (!sql.isMissing(error)) throw error;
    await sql.transact([
      "CREATE TABLE IF NOT EXISTS freshness_schema (version INTEGER PRIMARY KEY)",
    ]);
    return 0;
  }
}

/** Brings the tables to this release's version, and gives an app its rows from before it had a name. */
export async function setUp(parts: StoreParts): Promise<void> {
  const { sql, settings } = parts;
  const isApp = settings.storeUse === "app";
  const patient = new Sql(sql.database, sql.app, UPGRADE_TIMEOUT_MS);
  // It comes first: of instances that start together, its key lets one through.
  const mark = `INSERT INTO freshness_schema (version) VALUES (${VERSION})`;
  let wasUpgraded = false;

  const version = await despiteRaces(async () => {
    const found = await versionOf(sql);
    if (found === 0) await sql.transact([mark, ...TABLES]);
    // A one-shot check must not take the store away from an app of an older release.
    else if (found >= VERSION || (!isApp && (await hasApps(sql, found)))) return found;
    else await patient.transact([mark, ...(await upgradeFrom(patient, found, settings.now()))]);
    wasUpgraded = found > 0;
    return VERSION;
  });
  if (version !== VERSION) {
    const advice =
      version > VERSION ? "upgrade freshness-kit" : "upgrade its app, and run setup() there";
    throw new Error(
      `the store has schema version ${version} and this release knows ${VERSION}; ${advice}`,
    );
  }
  if (isApp) await claimUnnamed({ ...parts, sql: patient }, wasUpgraded);
}
