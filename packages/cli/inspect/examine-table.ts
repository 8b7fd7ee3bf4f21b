import { suggest } from "../../server/config/options.js";
import type { ColumnInfo } from "../../server/database.js";
import { describeError } from "../../server/errors.js";
import { inspectRows } from "./rows.js";
import type { InspectedTable } from "./table.js";
import type { Sample, TimeColumn } from "./sample.js";
import type { TableOrigin } from "../../server/probe/index.js";
import type { Diagnosis, Source } from "../../server/observer.js";
import { yamlText } from "../config/yaml-text.js";
import {
  findFutureRows,
  findTextOrder,
  findTightLimit,
  findWrongZone,
  type Advice,
  type SampledTable,
} from "./advice.js";
import { findOldEvents } from "./old-events.js";

export interface Examination {
  advice: Advice[];
  /** What is worth knowing, and needs no fix. */
  notes?: string[];
  /** Why the source's rows were not looked at, where they should have been. */
  skipped?: string | undefined;
}

/** A source that reads rows, and what its check found. */
export interface Examined {
  source: Source;
  origin: TableOrigin;
  tenant: string | null;
  problem: Diagnosis | null;
  nowMs: number;
}

export const NO_TENANT = "it is per tenant; name one with --tenant";

const HIDDEN_ROWS: Advice = {
  kind: "row-security",
  problem: "Row-level security applies to this role, and it sees no row of the table.",
  fix: "Set tenantSetting to the setting that the policy reads, or connect as a role whose policy shows the rows.",
};

function findWrongName(table: InspectedTable, origin: TableOrigin): Advice | undefined {
  const { kind, value, loadedAtColumn, tenantColumn, by } = origin;
  const column = kind === "column" && value !== "auto" ? value : undefined;
  const named = Object.entries({ column, loadedAtColumn, tenantColumn, by });
  const [option, name] = named.find(([, given]) => given && !table.column(given)) ?? [];
  if (!name) return undefined;
  const names = table.columns.map((each) => each.name);
  const fix = `Correct ${option}: ${suggest(name, names)}`;
  return { kind: "unreadable", problem: `The table has no column ${name}.`, fix };
}

/** The tenant, then the group, then the time: each tenant's and group's newest rows are then adjacent. */
function keyOf(
  table: InspectedTable,
  origin: TableOrigin,
  policyColumns: string[] | null,
): ColumnInfo[] {
  // Of several columns in a policy, none can be told to be the tenant's.
  const inPolicy =
    origin.tenantSetting && policyColumns?.length === 1 ? policyColumns[0] : undefined;
  const names = [origin.tenantColumn ?? inPolicy, origin.by];
  return [...new Set(names.flatMap((name) => (name && table.column(name)) || []))];
}

async function findNoIndex(
  table: InspectedTable,
  { where, minRows }: TableOrigin,
  key: readonly ColumnInfo[],
  column: ColumnInfo | undefined,
): Promise<Advice | undefined> {
  // Under a filter, an index that starts with the filtered column may serve.
  const isFilterIndexed = table.columns.some(
    ({ name, indexed }) => indexed && where?.includes(name),
  );
  if (!column || (isFilterIndexed && key.length === 0)) return undefined;
  const columns = [...key, column];
  const fix = await table.missingIndex(columns);
  if (!fix) return undefined;
  const names = columns.map(({ name }) => name).join(", ");
  const work = minRows ? "sorts the table's rows" : "may read the whole table";
  return { kind: "no-index", problem: `No index starts with ${names}, so a check ${work}.`, fix };
}

function adviceFrom(evidence: SampledTable, { sla, dashboards }: Source): Advice[] {
  const stricter = dashboards.filter(([, own]) => own !== sla);
  return [
    ...[findFutureRows, findWrongZone, findTextOrder].map((find) => find(evidence)),
    findTightLimit(evidence, sla),
    ...stricter.map(([name, own]) => findTightLimit(evidence, own, name)),
  ].filter((advice) => advice !== undefined);
}

/** Whoever named the load time has chosen it, and is only told. `auto` chose without asking. */
function aboutOldEvents(
  sample: Sample,
  { origin, nowMs }: Examined,
  time: TimeColumn,
): Examination {
  const old = findOldEvents(sample, nowMs);
  if (!old || !time.column) return { advice: [] };
  const problem = `${time.column.name} says when rows were loaded, and ${old.text}.`;
  if (origin.value !== "auto") return { advice: [], notes: [problem] };
  const fix = `To judge the data, set  column: ${yamlText(old.column)}  or, to judge the loads,  column: ${yamlText(time.column.name)}`;
  return { advice: [{ kind: "old-events", problem, fix }] };
}

async function aboutView(table: InspectedTable): Promise<string[]> {
  const names = (await table.tablesUnder()).map((name) => name.join("."));
  if (names.length < 2) return [];
  return [
    `This view reads ${names.join(", ")}, and can be fresh while one of them has stopped. To see that, make each a source.`,
  ];
}

export async function examineTable(examined: Examined): Promise<Examination> {
  const { source, origin, tenant, problem, nowMs } = examined;
  const rows = await inspectRows(source, origin, tenant);
  if (!rows) return { advice: [], skipped: NO_TENANT };
  const { table, time } = rows;
  if (table.columns.length === 0) return { advice: [] };
  const wrongName = findWrongName(table, origin);
  if (wrongName || !time) return { advice: wrongName ? [wrongName] : [] };

  const policyColumns = await table.policyColumns();
  const key = keyOf(table, origin, policyColumns);
  const noIndex = await findNoIndex(table, origin, key, time.column);
  // The last load is looked up for each tenant, and not for each group.
  const loadedAt = key.length > 0 && origin.loadedAtColumn && table.column(origin.loadedAtColumn);
  const tenantKey = key.filter((column) => !origin.by || column !== table.column(origin.by));
  const noLoadIndex = loadedAt && (await findNoIndex(table, origin, tenantKey, loadedAt));
  const always = [noIndex, noLoadIndex].flatMap((advice) => advice || []);
  if (source.isPerTenant && tenant === null) return { advice: always, skipped: NO_TENANT };
  if (problem?.reason === "no-rows" && policyColumns && !origin.tenantSetting) {
    return { advice: [HIDDEN_ROWS, ...always] };
  }

  const isTenantIndexed =
    key.length === 1 && !origin.by && !noIndex && time.column?.indexed === false;
  const sample = await rows
    .sample(time, time.column?.indexed === true || isTenantIndexed)
    .catch((error: unknown): Sample => ({ kind: "skipped", cause: describeError(error) }));
  if (sample.kind === "skipped") return { advice: always, skipped: sample.cause };
  const old = aboutOldEvents(sample, examined, time);
  const found = adviceFrom({ table, time, sampled: sample.times, nowMs }, source);
  const notes = [...(old.notes ?? []), ...(await aboutView(table))];
  return { notes, advice: [...found, ...old.advice, ...always] };
}
