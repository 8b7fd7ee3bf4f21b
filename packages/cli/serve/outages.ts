import { groupBy } from "../../core/shared.js";
import { counted } from "../wording.js";
import { ofOutage } from "../page/data.js";
import { worstOf, type Row } from "./rows.js";

const NAMED_SOURCES = 20;

/** The database whose outage is all that is wrong with a row. One that was late before has more. */
function databaseThatIsDown({ source: { origin }, entry, sla }: Row): { engine: string } | null {
  if (!("database" in origin) || typeof origin.database === "function") return null;
  if (entry?.reading?.problem?.reason !== "unreachable") return null;
  const wasLate = (entry.reading.measuredAtMs ?? 0) > (entry.timesUnder(sla).warnAtMs ?? Infinity);
  return wasLate ? null : origin.database;
}

/** The rows, with one in place of all those of each database that is down. */
export function foldOutages(rows: readonly Row[]): Row[] {
  return groupBy(rows, (row) => databaseThatIsDown(row) ?? row).map((group) => {
    const worst = worstOf(group) ?? group[0];
    if (group.length === 1) return worst;
    const named = group.slice(0, NAMED_SOURCES).map(({ id, label }) => ({ id, label }));
    return {
      ...worst,
      id: ofOutage(worst.id),
      label: `${counted(group.length, "source")} in one ${databaseThatIsDown(worst)?.engine} database`,
      owner: group.every(({ owner }) => owner === worst.owner) ? worst.owner : null,
      summary: () => ({ outage: { count: group.length, named } }),
    };
  });
}
