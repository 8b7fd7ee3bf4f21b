import type { Database, TableInfo, TableName } from "../../server/database.js";
import { describeError } from "../../server/errors.js";
import { listTables } from "../../server/host.js";
import { keyOfName } from "../../server/probe/index.js";
import { OWN_TABLES } from "../../server/store/shared.js";
import { withProgress } from "../terminal/progress.js";
import type { Context } from "../terminal/terminal.js";
import { propose, type Proposal } from "./propose.js";
import { inspectEach, openTable, tablesUnderView } from "./table.js";
import { serverZoneOf } from "./zone.js";

/** A view's own column is fresh while any one of its tables is, so it becomes a dashboard of them. */
export interface ProposedDashboard {
  view: TableInfo;
  /** Those of its tables that are proposed as sources, or that declare a limit in their comment. */
  tables: TableInfo[];
}

export interface Survey {
  proposals: Proposal[];
  dashboards: ProposedDashboard[];
  /** Set where some tables declare their limits in comments. */
  discover: string | true | undefined;
}

/** What `init` makes of a schema's tables and views. */
export async function survey(
  context: Context,
  database: Database,
  schema: string | undefined,
): Promise<Survey> {
  const listed = await listTables(database, schema);
  const declared = listed.filter(({ source }) => source);
  const undeclared = listed.filter(({ id, source }) => !source && !OWN_TABLES.test(id));
  const serverZone = await serverZoneOf(database);

  const proposeFor = (tables: readonly TableInfo[]): Promise<Proposal[]> =>
    withProgress(context, "Looked at", tables.length, (step) =>
      inspectEach(tables, (table) =>
        propose(database, table, { serverZone, nowMs: Date.now() })
          .catch((error: unknown): Proposal => ({
            table,
            cause: context.terminal.redact(describeError(error)),
          }))
          .finally(step),
      ),
    );

  const known = new Map<string, TableInfo>(listed.map((table) => [keyOfName(table.name), table]));
  const elsewhere: TableInfo[] = [];
  function tableNamed(name: TableName): TableInfo {
    const table = known.get(keyOfName(name)) ?? { name, isView: false, comment: null };
    if (!known.has(keyOfName(name))) elsewhere.push(table);
    known.set(keyOfName(name), table);
    return table;
  }

  const views = await inspectEach(
    undeclared.filter(({ isView }) => isView),
    async (view) => {
      // A view that cannot be opened is proposed by itself, which then gives the cause.
      const names = await openTable(database, view.name)
        .then(tablesUnderView)
        .catch(() => []);
      return { view, tables: names.map(tableNamed).filter(({ isView }) => !isView) };
    },
  );
  const ofTables = await proposeFor([...undeclared.filter(({ isView }) => !isView), ...elsewhere]);
  const hasSource = new Set<TableInfo>([
    ...declared,
    ...ofTables.flatMap((proposal) => ("source" in proposal ? [proposal.table] : [])),
  ]);
  const all = views.map(({ view, tables }) => ({
    view,
    tables: tables.filter((table) => hasSource.has(table)),
  }));
  const opaque = all.filter(({ tables }) => tables.length === 0).map(({ view }) => view);
  return {
    proposals: [...ofTables, ...(await proposeFor(opaque))],
    dashboards: all.filter(({ tables }) => tables.length > 0),
    discover: declared.length > 0 ? (schema ?? true) : undefined,
  };
}
