import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { Cell, Database, TableName } from "../database.js";
import type { Deadline } from "../timers.js";

/** How long a new index, or a view in a table's place, can go unnoticed where nothing fails. */
const RELEARN_AFTER_MS = { free: 10 * MINUTE_MS, billed: DAY_MS };

/** Answers that take a statement to get and seldom change, each under the name of its question. */
export class Learnt {
  readonly #answers = new Map<string, { value: unknown; untilMs: number }>();
  readonly #underWay = new Map<string, { work: Promise<unknown>; deadline: Deadline }>();

  constructor(private readonly database: Database) {}

  get<T>(question: string): T | undefined {
    const known = this.#answers.get(question);
    return known && performance.now() < known.untilMs ? (known.value as T) : undefined;
  }

  set<T>(question: string, value: T): T {
    const keptMs = RELEARN_AFTER_MS[this.database.billed ? "billed" : "free"];
    this.#answers.set(question, { value, untilMs: performance.now() + keptMs });
    return value;
  }

  /** Checks share the work only under one deadline, since it may die with another's request. */
  once<T>(question: string, deadline: Deadline, ask: () => Promise<T>): Promise<T> {
    const known = this.get<T>(question);
    if (known !== undefined) return Promise.resolve(known);
    const other = this.#underWay.get(question);
    if (other?.deadline === deadline) return other.work as Promise<T>;
    const work = ask()
      .then((value) => this.set(question, value))
      .finally(() => this.#underWay.delete(question));
    this.#underWay.set(question, { work, deadline });
    return work;
  }

  forget(): void {
    this.#answers.clear();
  }
}

/** One source's table, or a log, in one database, with what the checker keeps of each. */
export interface Place {
  database: Database;
  name: TableName;
  memo: {
    learnt: Learnt;
    /** What is known of how its time is worked out. A leap of that time ends it. */
    ofSql: Learnt;
    /** What its last statement took, which decides what the next is sent with. */
    lastMs: number;
    /** It has shown a time that is no whole minute, so it is no rounded clock. */
    hasSeconds?: boolean;
    /** The SQL that named the clock when it did. */
    clockSql?: string | undefined;
  };
  ofDatabase: Learnt;
}

/** A time that the database gave, from which on rows are read. */
export interface Since {
  time: Cell;
  isText: boolean;
}

/** What the checker keeps from one check of an entry to the next. Nobody else reads it. */
export interface CheckMemo {
  /** Only where the table is the tenant's own. */
  table?: { key: string; place: Place };
  /** Only where its time has kept up with the clock. */
  learnt?: Learnt;
  /** The time and the load time that its last check found, and the clock then. */
  seen?: { timesMs: number[]; clockMs: number };
  /** Only where its check is costly: its last newest time. */
  since?: Since | undefined;
  /** With `tenantSetting`: what it saw when a stranger last saw nothing. */
  ownRows?: string;
  /** The catalog's last mark, which stands in while the catalog fails. */
  mark?: string | undefined;
  /** Known once its database is, and given with every finding. */
  isBilled?: boolean | undefined;
  /** Its statement failed, and would fail any other tenant's that it was part of. */
  isApart?: boolean;
}
