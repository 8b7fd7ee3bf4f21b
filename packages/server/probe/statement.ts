import { castToText, type Cell, type Database, type Row, type TableName } from "../database.js";

type Field =
  | "name"
  | "tenant"
  | "group"
  | "asOf"
  | "newest"
  | "count"
  | "lastLoadedAt"
  | "failedAt"
  | "isText"
  | "isSecured"
  | "isFolded"
  | "place"
  | "mark"
  | "clock";

export interface Select {
  /** On an engine with `asText`, each is text, so that any two can be joined by UNION. */
  fields: { [Name in Field]?: string | undefined };
  /** What follows the fields. */
  from: string;
}

/** A row has the fields of its own select, and no others. */
export type ProbeRow = { [Name in Field]?: Cell };

/** One question's part of a statement. */
export interface Asked {
  selects: readonly Select[];
  /** The table whose mark is read too, where the engine has `writeMarks`. */
  marked?: TableName | undefined;
  /** Changes the whole statement, which is then its own. */
  wrap?: ((sql: string) => string) | undefined;
}

/** What a statement gave for one question. */
export interface Given {
  rows: ProbeRow[];
  /** The mark of `marked`. Empty for a table that has none, and null unless it is known to be a table. */
  mark: Cell;
}

export interface Statement {
  sql: string;
  /** `clock` is the server's time at the start of the statement. */
  read: (rows: readonly Row[]) => { given: Given[]; clock: Cell | undefined };
}

/** A select, and the question that it is for. The marks and the clock are for none. */
interface Branch extends Select {
  question?: number;
}

function branchesOf(database: Database, all: readonly Asked[], marked: TableName[]): Branch[] {
  const branches: Branch[] = [];
  // The marks come first, so that a write during a scan shows as a change next time.
  if (database.writeMarks && marked.length > 0) {
    const fields = { place: castToText(database, "place"), mark: "mark" };
    branches.push({ fields, from: `FROM (${database.writeMarks(marked)}) AS marks` });
  }
  // Each use of the clock has to be planned, so an engine that batches gives it one row.
  const isClockApart = database.probing === "batched" && database.clock !== undefined;
  const clock = isClockApart ? undefined : database.clock;
  if (isClockApart) branches.push({ fields: { clock: database.clock }, from: "" });
  all.forEach(({ selects }, question) => {
    for (const { fields, from } of selects)
      branches.push({ question, fields: clock ? { ...fields, clock } : fields, from });
  });
  return branches;
}

/**
 * For each branch, the field in each column of the union. A batch fills the first columns, since each
 * one slows planning down. Elsewhere a time's type goes by its column, so nothing else may fill that.
 */
function layOut(database: Database, branches: readonly Branch[]): (Field | undefined)[][] {
  const columns = new Map<string, number>();
  return branches.map(({ question, fields }) => {
    const given = (Object.keys(fields) as Field[]).filter((field) => fields[field]);
    if (database.probing === "batched") return given;
    const placed: Field[] = [];
    for (const field of given) {
      const column = columns.get(question + field) ?? columns.size;
      columns.set(question + field, column);
      placed[column] = field;
    }
    return placed;
  });
}

/** One statement for many questions. Each row begins with the number of its branch. */
export function statementOf(database: Database, all: readonly Asked[]): Statement {
  const marked = all.flatMap(({ marked: name }, question) => (name ? [{ name, question }] : []));
  const names = marked.map(({ name }) => name);
  const branches = branchesOf(database, all, names);
  const layouts = layOut(database, branches);
  const width = Math.max(...layouts.map(({ length }) => length));

  const union = branches.map(({ fields, from }, at) => {
    // The aliases have a prefix, since ClickHouse confuses one with a column of the same name.
    let select = `SELECT ${at} AS fk_branch`;
    for (let column = 0; column < width; column++) {
      const field = layouts[at]?.[column];
      select += `, ${field ? fields[field] : "NULL"} AS fk_${column}`;
    }
    select += ` ${from}`;
    return database.planApart?.(select) ?? select;
  });
  const sql = union.join(" UNION ALL ");

  function read(rows: readonly Row[]): ReturnType<Statement["read"]> {
    const given = all.map((): Given => ({ rows: [], mark: null }));
    let clock: Cell | undefined;
    for (const cells of rows) {
      const at = Number(cells[0]);
      const row: ProbeRow = {};
      layouts[at]?.forEach((field, column) => field && (row[field] = cells[column + 1] ?? null));
      clock ??= row.clock;
      const own = given[branches[at]?.question ?? marked[Number(row.place) - 1]?.question ?? -1];
      if (own && row.place === undefined) own.rows.push(row);
      else if (own) own.mark = row.mark ?? null;
    }
    return { given, clock };
  }
  return { sql: all[0]?.wrap?.(sql) ?? sql, read };
}
