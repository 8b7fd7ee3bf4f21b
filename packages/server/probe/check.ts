import type { Notice } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import type { Database } from "../database.js";
import type { Diagnosis } from "../problems.js";
import type { CheckMemo } from "./memo.js";

export type { CheckMemo };

export interface CheckRequest {
  source: Source;
  /** Null for a shared source. */
  tenant: string | null;
  /** A replica to read, in place of the origin's own database. */
  database?: Database | undefined;
  /** The last finding's mark. While the table still has it, the table is not read. */
  unlessMark?: string | undefined;
  /** `measure` asked for it, so a login is tried even while logins are held back. */
  isMeasured?: boolean | undefined;
  /** The check of its sync, from the same call: read in the same statement where that can be. */
  sync?: CheckRequest | undefined;
  /** One for each entry and replica, which starts as `{}`. Only the checker looks inside. */
  memo: CheckMemo;
}

export interface GroupFinding {
  key: string | null;
  /** The group's newest time; with `minRows`, that of its last counted row. */
  asOf: unknown;
  /** Only with `minRows`: its very newest time. */
  newest?: unknown;
  hasTooFewRows?: boolean;
}

/** What a check came back with, before any timestamp is read. */
export interface Finding {
  /** Left out where there is only a `problem`, or `groups`. */
  asOf?: unknown;
  /** Only with `minRows`: the very newest time. */
  newest?: unknown;
  /** Only with `by`: every group that has rows, among `expectGroups` if that is given. */
  groups?: GroupFinding[];
  lastLoadedAt?: unknown;
  /** The last failed run. It can come with `no-rows`, as when no run has ever succeeded. */
  failedAt?: unknown;
  measuredAt?: unknown;
  /** What changes with the data beside its times. One that `read` gave decides alone. */
  revision?: string | undefined;
  /** The zone of the database's server, where that is not UTC. */
  serverZone?: string | undefined;
  problem?: Diagnosis;
  /** Driver text, for `onError` only. */
  detail?: string;
  notice?: Notice;
  /** How long it held a connection or ran a function; its share, where it shared a statement. */
  costMs?: number;
  /** Only where one scan serves any number of the source's tenants: what the whole scan took. */
  scanMs?: number | undefined;
  /** Whether its database bills by the query. */
  isBilled?: boolean;
  /** Text that changes whenever the table's rows may have. Left out where the engine cannot tell. */
  mark?: string | undefined;
  /** The table still has `unlessMark`, and was not read. */
  isUnchanged?: boolean;
  /** The request's `sync` was read in the same statement, or had its answer before this began. */
  followsSync?: boolean;
}

/** Checks entries that are due together. Gives a finding for each, in order. None rejects. */
export type Checker = (requests: readonly CheckRequest[]) => Promise<Finding>[];
