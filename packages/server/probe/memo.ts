import type { Cell, ColumnInfo } from "../database.js";

/** What a statement took last time. It decides what the statement is sent with. */
export interface Cost {
  lastMs: number;
}

export interface TableShape {
  columns: ColumnInfo[];
  indexes: (string | null)[][];
}

/** What has been learnt of the table that a source reads. It is learnt again now and then. */
export interface TableMemo {
  sinceMs: number;
  shape?: TableShape;
  /** The column that `"auto"` stands for. */
  column?: string;
  /** Where to look for new rows while no witness has a position. Null where rows have no order. */
  nearEnd?: Cell;
  /** A look at fewer rows failed. */
  cannotSave?: boolean;
  /** Whether its times can only come from stored rows. */
  isStored?: boolean;
  isDefinedAsClock?: boolean;
  hasFewGroups?: boolean;
}

/** What a table's statements cost. */
export interface TableCosts {
  ofOne: Cost;
  ofMany: Cost;
  ofNewRows: Cost;
  /** Of the last look at every row. */
  wholeMs: number;
}

export interface TableState {
  memo: TableMemo;
  costs: TableCosts;
}

/** The rows that gave the last finding. */
export interface Witness {
  /** Each group's `asOf`, under null without groups. */
  asOf: Map<string | null, Cell>;
  lastLoadedAt: Cell;
  isText: boolean;
  /** No witness is stored before this. */
  position: Cell;
}

/** What the checker keeps from one check of an entry to the next. Nobody else reads it. */
export interface CheckMemo {
  /** Only where the table is the tenant's own, so that it goes when the entry does. */
  table?: TableState & { name: string };
  witness?: Witness | undefined;
  /** Its statement failed, and would fail any other tenant's that it was part of. */
  hasFailed?: boolean;
  hasMixedZones?: boolean;
  /** What was found when its newest time last kept up with the clock. */
  clock?: { isQueryTime: boolean; sinceMs: number };
}
