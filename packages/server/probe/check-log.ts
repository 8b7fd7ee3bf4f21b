import { append, chunk, groupBy } from "../../core/shared.js";
import type { LogOrigin } from "../config/source.js";
import { castToText, quoteTable, type Cell } from "../database.js";
import { diagnose } from "../problems.js";
import type { CheckRequest, Finding } from "./check.js";
import { failureIn, foundForAll, type Findings, type Step } from "./findings.js";
import { failureOf } from "./gate.js";
import type { Answer, Question, Sender } from "./send.js";
import { zoneFor } from "./server-zone.js";
import { asText, isExactly, where } from "./sql.js";
import type { ProbeRow } from "./statement.js";
import type { Place } from "./table.js";

type Log = Omit<Place, "origin"> & { origin: LogOrigin };

/** Asks one log for the rows of some checks. */
export interface LogPlan extends Question {
  log: Log;
  names: readonly string[];
}

const ROWS_PER_PROBE = 250;

const NO_RECORD: Finding = { problem: diagnose("no-record") };

function severalRecords({ hasTenantRows }: LogOrigin): Finding {
  const meaning = "The log holds several rows for this source.";
  const fix = `Keep one, and make table_name${hasTenantRows ? " and tenant" : ""} its primary key.`;
  return { problem: diagnose("unreadable-timestamp", { meaning, fix }) };
}

const nameOf = ({ source }: CheckRequest): string => (source.origin as LogOrigin).value;

function planOf(log: Log, requests: readonly CheckRequest[], usesKey: boolean): LogPlan {
  const {
    database,
    memo,
    origin: { table, hasTenantRows },
  } = log;
  const names = [...new Set(requests.map(nameOf))];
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
  return { log, names, requests, selects, memo, isLarge: hasTenantRows && tenants.length > 1 };
}

export function planLog(log: Log, requests: readonly CheckRequest[]): Step<LogPlan> {
  const byTenant = groupBy(requests, ({ tenant }) => tenant).flat();
  return {
    found: [],
    next: chunk(byTenant, ROWS_PER_PROBE).map((part) => planOf(log, part, true)),
  };
}

/** The findings of a plan that has been sent. */
export async function readLog(
  { log, names, requests }: LogPlan,
  sent: Promise<Answer>,
  sender: Sender,
): Promise<Findings> {
  const { database, origin } = log;
  const keyOf = (at: Cell | undefined, tenant: Cell | undefined): string =>
    `${at} ${origin.hasTenantRows ? tenant : ""}`;
  try {
    const { rows, syncs } = await sent.catch((error: unknown) => {
      // One tenant's text may not fit a column of another type or character set, and must fail no other.
      if (!origin.hasTenantRows || failureOf(database, error) !== "query-failed") throw error;
      return sender.ask(database, planOf(log, requests, false));
    });
    const serverZone = await zoneFor(log, requests, rows, sender);
    const byKey = new Map<string, ProbeRow[]>();
    for (const row of rows) append(byKey, keyOf(row.name, row.tenant), row);
    return requests.map((request) => {
      const [row, second] = byKey.get(keyOf(names.indexOf(nameOf(request)), request.tenant)) ?? [];
      if (!row || second) return { request, finding: row ? severalRecords(origin) : NO_RECORD };
      const followsSync = request.sync !== undefined && syncs.has(request.sync);
      return {
        request,
        finding: { asOf: row.asOf, lastLoadedAt: row.lastLoadedAt, serverZone, followsSync },
      };
    });
  } catch (error) {
    return foundForAll(requests, failureIn(database, error));
  }
}
