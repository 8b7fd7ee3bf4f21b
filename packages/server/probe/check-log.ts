import { append, chunk, groupBy } from "../../core/shared.js";
import type { LogOrigin } from "../config/source.js";
import { castToText, quoteTable, type Cell } from "../database.js";
import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { failedIn } from "./failure.js";
import { failureOf } from "./gate.js";
import { gathered, rejectAll, type Calls } from "./gather.js";
import type { Located } from "./location.js";
import { ask, type Answer, type Question } from "./send.js";
import { askServerZone, needsServerZone } from "./server-zone.js";
import { asText, isExactly, where } from "./sql.js";
import type { ProbeRow } from "./statement.js";

/** One check of a source's row in a log. */
type LogCheck = Located<LogOrigin>;

interface LogResult {
  rows: ProbeRow[];
  answer: Answer;
}

const ROWS_PER_PROBE = 250;

function severalRecords({ hasTenantRows }: LogOrigin): Finding {
  const meaning = "The log holds several rows for this source.";
  const fix = `Keep one, and make table_name${hasTenantRows ? " and tenant" : ""} its primary key.`;
  return { problem: diagnose("unreadable-timestamp", { meaning, fix }) };
}

/** Asks one log for the rows of some checks. Each row has the place of its name in `names`. */
function planOf(calls: Calls<LogCheck, LogResult>, names: string[], usesKey: boolean): Question {
  const { place, origin, sender } = calls[0].item;
  const { database, name: table, memo } = place;
  const { hasTenantRows } = origin;
  const requests = calls.map(({ item }) => item.request);
  const tenants = [...new Set(requests.flatMap(({ tenant }) => tenant ?? []))];
  const listOf = (texts: string[]): string =>
    texts.map((text) => database.literal(text)).join(", ");
  // The database matches rows to names, since its collation decides which row a name finds.
  const cases = names.map((name, at) => `WHEN table_name = ${database.literal(name)} THEN '${at}'`);
  const conditions = [
    `table_name IN (${listOf(names)})`,
    hasTenantRows && usesKey && `tenant IN (${listOf(tenants)})`,
    hasTenantRows && isExactly(database, "tenant", tenants),
  ];
  const fields = {
    name: `CASE ${cases.join(" ")} ELSE '' END`,
    tenant: hasTenantRows ? castToText(database, "tenant") : undefined,
    asOf: asText(database, "newest_record_ts"),
    lastLoadedAt: asText(database, "updated_at"),
  };
  const selects = [{ fields, from: `FROM ${quoteTable(database, table)}${where(conditions)}` }];
  const isLarge = hasTenantRows && tenants.length > 1;
  return { database, sender, requests, selects, memo, isLarge };
}

async function readTogether(calls: Calls<LogCheck, LogResult>): Promise<void> {
  const { place, origin } = calls[0].item;
  const names = [...new Set(calls.map(({ item }) => item.origin.value))];
  const answer = await ask(planOf(calls, names, true)).catch((error: unknown) => {
    // One tenant's text may not fit a column of another type or character set, and must fail no other.
    if (!origin.hasTenantRows || failureOf(place.database, error) !== "query-failed") throw error;
    return ask(planOf(calls, names, false));
  });
  const keyOf = (at: Cell | undefined, tenant: Cell | undefined): string =>
    `${at} ${origin.hasTenantRows ? tenant : ""}`;
  const byKey = new Map<string, ProbeRow[]>();
  for (const row of answer.rows) append(byKey, keyOf(row.name, row.tenant), row);
  for (const { item, resolve } of calls) {
    const key = keyOf(names.indexOf(item.origin.value), item.request.tenant);
    resolve({ rows: byKey.get(key) ?? [], answer });
  }
}

const lookInLog = gathered<LogCheck, LogResult>(
  [({ sender }) => sender, ({ place }) => place],
  async (calls) => {
    const byTenant = groupBy(calls, ({ item }) => item.request.tenant).flat();
    for (const part of chunk(byTenant, ROWS_PER_PROBE))
      readTogether(part).catch((error: unknown) => rejectAll(part, error));
  },
);

/** Never rejects. */
export async function checkLog(check: LogCheck): Promise<Finding> {
  const { place, origin, request, sender } = check;
  try {
    const { rows, answer } = await lookInLog(check);
    const [row, second] = rows;
    if (!row || second) return row ? severalRecords(origin) : { problem: diagnose("no-record") };
    const { asOf, lastLoadedAt } = row;
    const isZoneNeeded = needsServerZone(place.database, request, [asOf, lastLoadedAt]);
    const serverZone = isZoneNeeded ? await askServerZone(place, sender) : undefined;
    const followsSync = request.sync !== undefined && answer.syncs.has(request.sync);
    return { asOf, lastLoadedAt, serverZone, followsSync };
  } catch (error) {
    return failedIn(place.database, error);
  }
}
