import type { ColumnInfo } from "../database.js";
import type { TableOrigin } from "../config/source.js";
import { diagnose, type Diagnosis } from "../problems.js";

const words = (list: string): RegExp => new RegExp(`(^|_)(${list.replaceAll(" ", "|")})(_|$)`);

/** From best to worst. A column whose name says nothing about recency is never picked. */
const TIERS = [
  words(
    "load loaded ingest ingested ingestion sync synced etl elt extracted emitted batched import imported refreshed",
  ),
  words("insert inserted received"),
  words("update updated modified modification changed modstamp"),
  words("create created creation"),
  words(
    "event occurred recorded logged observed measured collected captured fetched scraped placed ordered processed",
  ),
  /^(timestamp|ts|time|datetime|(time_)?bucket(_(start|at|time|ts))?)$/,
];

/** The first tiers say when a row arrived; the rest, when something happened to it. */
const LOAD_TIERS = 2;

/** Where loaders put the time of a load under a name that does not say so, or as text or a number. */
const LOADER_COLUMNS = new Set([
  "dlt_load_id", // an epoch, as text
  "hoodie_commit_time",
  "commit_timestamp", // Delta Lake
  "flow_published_at", // Estuary
  "fivetran_synced",
  "airbyte_normalized_at",
  "artie_updated_at",
  "daton_batch_runtime",
  "rivery_last_update",
  "dms_timestamp",
  "ts_ms", // Debezium
  "uuid_ts", // Segment and RudderStack
  "ldts", // Data Vault
  "load_dts",
]);

/** As a database that folds case leaves `LastModifiedDate` and `loadedAt`. */
const RUN_TOGETHER =
  /^(last|system|date)?(loaded|load|synced|inserted|updated|modified|modstamp|created|event)(at|on|date|time|timestamp)?$/;

/** A job's last success, such as `last_successful_sync_at`. A person's last good login is none. */
const LAST_SUCCESS =
  /^((last|latest|sync|load|run|job|refresh|import)_)*succe(ss|ssful|ssfully|eded)(_(sync|synced|load|loaded|run|job|refresh|refreshed|import|update|fetch|completed|finished|end|at|on|ts|time|timestamp|date|utc))*$/;

const ofRun = (verbs: string): RegExp =>
  new RegExp(
    `^((last|sync|load|run|job|refresh|import)_)*(${verbs})(_(at|on|ts|time|timestamp|date|utc))*$`,
  );
const RUN_START = ofRun("start|started");
const RUN_END = ofRun("finish|finished|completion|completed");
const OUTCOME = words(
  "status state result outcome conclusion success succeeded successful ok failed failure error errors exception exit",
);

/** Times that lie ahead, belong to a person, are set on only a few rows, or tell of no result. */
const NEVER = words(
  "expire expires expired expiry expiration birth born dob due valid until end ends next schedule scheduled " +
    "planned expected estimated deadline renewal deleted cancelled canceled password " +
    "attempt attempted tried retry failed failure error",
);

const TIME_ENDING =
  /_(at|on|ts|time|timestamp|datetime|date|dt|utc|epoch)(_(utc|s|ms))?$|^(timestamp|ts)$/;
const TYPE_ORDER = ["instant", "local", "date", "number", "text"];

export function isAuto(origin: TableOrigin): boolean {
  return origin.kind === "column" && origin.value === "auto";
}

/** In lower case, with underscores between its words. */
function plainName({ name }: ColumnInfo): string {
  return name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[\s-]+/g, "_")
    .toLowerCase()
    .replace(/^["_]+|"$/g, "")
    .replace(RUN_TOGETHER, (_, ...parts: unknown[]) => parts.slice(0, 3).filter(Boolean).join("_"));
}

/** Negative for a name that says nothing about recency. */
function tierOf(name: string): number {
  return LOADER_COLUMNS.has(name) ? 0 : TIERS.findIndex((pattern) => pattern.test(name));
}

function holdsTimes(column: ColumnInfo): boolean {
  const name = plainName(column);
  if (column.kind === "other") return false;
  // Text and numbers count only under a name like created_at, which keeps out created_by.
  const isTimeType = column.kind !== "text" && column.kind !== "number";
  return (
    isTimeType || TIME_ENDING.test(name) || LOADER_COLUMNS.has(name) || name === "last_success"
  );
}

export function mayHoldPastTimes(column: ColumnInfo): boolean {
  return holdsTimes(column) && !NEVER.test(plainName(column));
}

export function isLoadTime(column: ColumnInfo): boolean {
  const tier = tierOf(plainName(column));
  return tier >= 0 && tier < LOAD_TIERS;
}

function timesNamed(pattern: RegExp, columns: readonly ColumnInfo[]): ColumnInfo[] {
  return columns.filter((column) => pattern.test(plainName(column)) && holdsTimes(column));
}

function rankByName(columns: readonly ColumnInfo[]): ColumnInfo[] {
  const ranked = columns.filter(mayHoldPastTimes).flatMap((column) => {
    const name = plainName(column);
    const tier = tierOf(name);
    const type = TYPE_ORDER.indexOf(column.kind);
    // Among equals: the row's own time (updated_at) before a part's (email_updated_at).
    const order = [tier, type, name.split("_").length, column.indexed ? 0 : 1];
    return tier < 0 ? [] : [{ column, order }];
  });
  return ranked
    .sort((a, b) => a.order.map((value, at) => value - (b.order[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ column }) => column);
}

/** In a table of a job's runs: when each ended, and the columns that say how. */
export function runsIn(
  columns: readonly ColumnInfo[],
): { end: ColumnInfo; outcomes: ColumnInfo[] } | undefined {
  const [end] = timesNamed(RUN_END, columns);
  if (!end || timesNamed(LAST_SUCCESS, columns).length > 0) return undefined;
  const starts = timesNamed(RUN_START, columns);
  const [other] = rankByName(columns).filter((one) => one !== end && !starts.includes(one));
  // A loader's copy of a table is as recent as its load.
  if (other && tierOf(plainName(other)) === 0) return undefined;
  // Orders are completed too, and they have no start.
  if (other && starts.length === 0 && !plainName(end).includes("finish")) return undefined;
  return { end, outcomes: columns.filter((column) => OUTCOME.test(plainName(column))) };
}

/** The columns that could say how recent the rows that meet `where` are, best first. */
export function rankTimeColumns(columns: readonly ColumnInfo[], where = ""): ColumnInfo[] {
  // Beside the time of a success, every other time also moves with an attempt that failed.
  const successes = timesNamed(LAST_SUCCESS, columns);
  if (successes.length > 0) return successes;
  const runs = runsIn(columns);
  if (!runs) return rankByName(columns);
  // A failed run has all the times of a good one, so a filter must tell the two apart.
  const inFilter = where.toLowerCase().split(/\W+/);
  const isNamed = ({ name }: ColumnInfo): boolean =>
    inFilter.includes(name.toLowerCase().replaceAll('"', ""));
  return runs.outcomes.length === 0 || runs.outcomes.some(isNamed) ? [runs.end] : [];
}

/** Why `rankTimeColumns` gave none. */
export function noTimeColumnIn(columns: readonly ColumnInfo[]): Diagnosis {
  const [outcome] = runsIn(columns)?.outcomes ?? [];
  const fix =
    outcome &&
    `Its rows look like a job's runs, and failed runs end too. Set where to pick the good ones by ${outcome.name}, or name its time column in column.`;
  return diagnose("no-time-column", { fix });
}
