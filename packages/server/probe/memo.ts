import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { Cell, Database } from "../database.js";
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
  async once<T>(question: string, deadline: Deadline, ask: () => Promise<T>): Promise<T> {
    const known = this.get<T>(question);
    if (known !== undefined) return known;
    const other = this.#underWay.get(question);
    if (other?.deadline === deadline) return other.work as Promise<T>;
    const work = ask().then((value) => this.set(question, value));
    this.#underWay.set(question, { work, deadline });
    return work.finally(() => this.#underWay.delete(question));
  }

  forget(): void {
    this.#answers.clear();
  }
}

/** What the checker keeps of one source's table in one database. */
export interface TableMemo {
  learnt: Learnt;
  /** What its last statement took, which decides what the next is sent with. */
  lastMs: number;
  /** It has shown a time that is no whole minute, so it is no rounded clock. */
  hasSeconds?: boolean;
}

/** What the checker keeps from one check of an entry to the next. Nobody else reads it. */
export interface CheckMemo {
  /** Only where the table is the tenant's own, so that it goes when the entry does. */
  table?: { database: Database; name: string; memo: TableMemo };
  /** Only where its time has kept up with the clock. */
  learnt?: Learnt;
  /** Only where its check is costly: the next looks at rows from this time on. */
  since?: { time: Cell; isText: boolean } | undefined;
  /** The catalog's last mark, which stands in while the catalog fails. */
  mark?: string | undefined;
  /** Known once its database is, and given with every finding. */
  isBilled?: boolean | undefined;
  /** Its statement failed, and would fail any other tenant's that it was part of. */
  isApart?: boolean;
}

export function createTableMemo(database: Database): TableMemo {
  return { learnt: new Learnt(database), lastMs: 0 };
}

/** What one instance has learnt of its databases and their tables. */
export class Memos {
  readonly #byDatabase = new WeakMap<Database, WeakMap<object, TableMemo>>();

  /** `subject` stands for a table, or is the database itself. */
  of(database: Database, subject: object = database): TableMemo {
    const memos = this.#byDatabase.get(database) ?? new WeakMap<object, TableMemo>();
    const memo = memos.get(subject) ?? createTableMemo(database);
    this.#byDatabase.set(database, memos.set(subject, memo));
    return memo;
  }
}
