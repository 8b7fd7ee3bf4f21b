import type { ColumnInfo } from "../database.js";
import type { TableOrigin } from "../config/source.js";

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
    "event occurred recorded logged observed measured collected captured placed ordered processed",
  ),
  /^(timestamp|ts|time|datetime)$/,
];

/** Times that lie ahead, belong to a person, or are set on only a few rows. */
const NEVER = words(
  "expire expires expired expiry expiration birth born dob due valid until end ends next schedule scheduled " +
    "planned expected estimated deadline renewal deleted cancelled canceled password",
);

const TIME_ENDING =
  /_(at|on|ts|time|timestamp|datetime|date|dt|utc|epoch)(_(utc|s|ms))?$|^(timestamp|ts)$/;
const TYPE_ORDER = ["instant", "local", "date", "number", "text"];

export function isAuto(origin: TableOrigin): boolean {
  return origin.kind === "column" && origin.value === "auto";
}

/** The columns that could say how recent a table is, best first. */
export function rankTimeColumns(columns: readonly ColumnInfo[]): ColumnInfo[] {
  const ranked = columns.flatMap((column) => {
    const name = column.name
      .replace(/(?<=[a-z\d])(?=[A-Z])|[\s-]+/g, "_")
      .toLowerCase()
      .replace(/^_+/, "");
    const tier = TIERS.findIndex((pattern) => pattern.test(name));
    const type = TYPE_ORDER.indexOf(column.kind);
    // Text and numbers count only under a name like created_at, which keeps out created_by.
    const holdsTime = type >= 0 && (type <= 2 || TIME_ENDING.test(name));
    if (tier < 0 || !holdsTime || NEVER.test(name)) return [];
    // Among equals: the row's own time (updated_at) before a part's (email_updated_at).
    return [{ column, order: [tier, type, name.split("_").length, column.indexed ? 0 : 1] }];
  });
  return ranked
    .sort((a, b) => a.order.map((value, at) => value - b.order[at]!).find(Boolean) ?? 0)
    .map(({ column }) => column);
}
