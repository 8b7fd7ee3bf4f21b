import type { SourceFreshness } from "../../core/shared.js";
import {
  describeError,
  enclose,
  isAuto,
  queriesOf,
  rankTimeColumns,
  suggest,
  type Runtime,
  type Source,
  type TableOrigin,
} from "../../server/shared.js";
import {
  findFutureRows,
  findNoIndex,
  findTextOrder,
  findTightLimit,
  findWrongZone,
  type Evidence,
  type Finding,
} from "./findings.js";
import { MAX_ROWS, sampleTimes } from "./sample.js";

export interface Examination {
  findings: Finding[];
  /** Why the source's rows were not looked at, where they should have been. */
  skipped?: string;
}

const NO_OWNER: Finding = {
  kind: "no-owner",
  problem: "It has no owner, so its banner names nobody and its alerts go to no team.",
  fix: "Add the team's name, such as  owner: data-eng",
};

const FIXES: Partial<Record<string, string>> = {
  unreachable: "Check the database's URL and login, and that it is running.",
  timeout: "Index the column, narrow the check with where, or raise timeout.",
  "not-found": "Check the spelling and case of table, and give its schema as schema.table.",
  "no-rows": "Load the table, or check that column is filled in and that where matches rows.",
  "no-time-column": "Set column, or leave it out and record each load in the log.",
  "query-failed": "Grant SELECT on the table, or correct the source's SQL.",
};

function shellWord(text: string): string {
  return /^\w[\w.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function explainProblem({ id, origin }: Source, { problem }: SourceFreshness): Finding[] {
  if (!problem) return [];
  if (origin.kind === "log" && ["no-record", "not-found"].includes(problem.reason)) {
    const lack =
      problem.reason === "no-record" ? `has no row for ${origin.value}` : "was not found";
    return [
      {
        kind: "no-log-row",
        problem: `The log ${origin.table.join(".")} ${lack}.`,
        fix: `Set column to read the table itself, or end each load with  freshness-kit record ${shellWord(id)} --as-of <time>`,
      },
    ];
  }
  const fix = FIXES[problem.reason] ?? "Correct the source's options, or its rows.";
  return [{ kind: "unreadable", problem: problem.meaning, fix }];
}

async function examineTable(
  source: Source,
  origin: TableOrigin,
  { config }: Runtime,
): Promise<Examination> {
  const { database, table, kind, value, where } = origin;
  const columns =
    (await database.catalog?.columns(queriesOf(database, config.timeoutMs), table)) ?? [];
  // An expression that is only a name, as dbt's often is, is a column like any other.
  const column = isAuto(origin)
    ? rankTimeColumns(columns)[0]
    : (columns.find(({ name }) => name === value) ??
      columns.find(({ name }) => name.toLowerCase() === value.toLowerCase()));
  if (columns.length === 0 || (isAuto(origin) && !column)) {
    return { findings: [] };
  }
  if (kind === "column" && !column) {
    const fix = `Correct column: ${suggest(
      value,
      columns.map(({ name }) => name),
    )}`;
    return {
      findings: [{ kind: "unreadable", problem: `The table has no column ${value}.`, fix }],
    };
  }

  const sql = column ? database.quote(column.name) : enclose(value);
  const subject = { database, table, sql, column, where, timeZone: source.timeZone };
  let skipped: string | undefined;
  const values = await sampleTimes(subject).catch((error: unknown) => {
    skipped = describeError(error);
    return [];
  });
  if (!values)
    skipped = `it has over ${MAX_ROWS.toLocaleString("en")} rows and no index to read the newest by`;

  const evidence: Evidence = { subject, columns, values: values ?? [], nowMs: config.now() };
  const overrides = [...config.dashboards].flatMap(([dashboard, slas]) => {
    const sla = slas.get(source);
    return sla && sla !== source.sla ? [findTightLimit(evidence, sla, dashboard)] : [];
  });
  const findings = [
    ...[findFutureRows, findWrongZone, findTextOrder].map((find) => find(evidence)),
    findTightLimit(evidence, source.sla),
    ...overrides,
    findNoIndex(evidence),
  ];
  return { findings: findings.filter((finding) => finding !== undefined), skipped };
}

/** Findings that say more than the reading's own problem would. */
const CAUSES: Finding["kind"][] = [
  "placeholder-rows",
  "future-rows",
  "time-zone",
  "text-order",
  "unreadable",
];

export async function examine(
  source: Source,
  reading: SourceFreshness,
  runtime: Runtime,
): Promise<Examination> {
  const { origin } = source;
  const isReachable = reading.problem?.reason !== "unreachable";
  const { findings, skipped }: Examination =
    isReachable && (origin.kind === "column" || origin.kind === "expression")
      ? await examineTable(source, origin, runtime).catch((error: unknown) => ({
          findings: [],
          skipped: describeError(error),
        }))
      : { findings: [] };
  const isExplained = findings.some(({ kind }) => CAUSES.includes(kind));
  return {
    findings: [
      ...(isExplained ? [] : explainProblem(source, reading)),
      ...findings,
      ...(reading.hasSla && !source.owner ? [NO_OWNER] : []),
    ],
    skipped: reading.problem ? undefined : skipped,
  };
}
