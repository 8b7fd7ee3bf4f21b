import type { Notice } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import type { NoticeChange } from "../config/notice.js";
import type { Source } from "../config/source.js";
import type { Database } from "../database.js";
import type { Report } from "../errors.js";
import type { Entry } from "../registry/entry.js";
import type { UpstreamReading } from "../registry/periods.js";
import type { Registry } from "../registry/registry.js";
import { migrate } from "./schema.js";
import { createStore as createSql } from "./store.js";

/** An instance's store, as typed operations. */
export interface Store {
  /** Creates or migrates the tables. */
  setup(): Promise<void>;
  /** Nothing here rejects: without its store, an instance checks alone. */
  readings: {
    /** Brings newer stored readings into the entries. */
    pull(entries: readonly Entry[], patienceMs?: number): Promise<unknown>;
    /** Decides for each due entry whether this instance checks it or takes another's reading. */
    divide(
      entries: readonly Entry[],
      outcomes: { check: (entries: readonly Entry[]) => void; skip: (entry: Entry) => void },
    ): Promise<void>;
    /** Resolves when the reading is stored, or when that takes too long for a page to wait on. */
    save(entry: Entry): Promise<void>;
    /** Resolves when every reading so far is stored, has failed to be, or has kept a caller waiting. */
    flushed(): Promise<void>;
  };
  history: {
    /** The stored readings that could speak of a moment. Never rejects. */
    around(entry: Entry, atMs: number): Promise<UpstreamReading[]>;
  };
  notices: {
    /** From memory; the same `notice` object for as long as it is unchanged. */
    of(entry: Entry, nowMs: number): { notice: Notice; isMuting: boolean } | undefined;
    /** Undefined where the notices in memory are recent. Never rejects. */
    refresh(nowMs: number): Promise<void> | undefined;
    set(source: Source, change: NoticeChange): Promise<void>;
  };
}

export interface StoreParts {
  settings: Settings;
  registry: Registry;
  report: Report;
}

export function createStore(database: Database, { settings }: StoreParts): Store {
  const sql = createSql(database, settings.timeoutMs);
  return {
    setup: () => migrate(sql),
    readings: {
      pull: async () => {},
      divide: async (entries, { check }) => check(entries),
      save: async () => {},
      flushed: async () => {},
    },
    history: { around: async () => [] },
    notices: {
      of: () => undefined,
      refresh: () => undefined,
      set: () => Promise.reject(new Error("the store holds no notices")),
    },
  };
}
