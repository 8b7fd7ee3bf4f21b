import type { Notice } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import type { Diagnosis } from "../problems.js";
import type { CheckMemo } from "./memo.js";

export type { CheckMemo };

/**
 * How much a check must look at.
 *
 * - `whole`: every row that counts.
 * - `new-rows`: a row that is no older than the last finding's is enough, in each group. Without
 *   one, it looks at every row.
 * - `if-changed`: nothing, if the catalog still gives `mark`. Otherwise as `whole`.
 */
export type Depth = { kind: "whole" | "new-rows" } | { kind: "if-changed"; mark: string };

export interface CheckRequest {
  source: Source;
  /** Null for a shared source. */
  tenant: string | null;
  depth: Depth;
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
  measuredAt?: unknown;
  /** Anything else that changes with the data. */
  revision?: string;
  /** The zone of the database's server, where that is not UTC. */
  serverZone?: string | undefined;
  problem?: Diagnosis;
  /** Driver text, for `onError` only. */
  detail?: string;
  notice?: Notice;
  /** How long it held a connection or ran a function; its share, where it shared a statement. */
  costMs?: number;
  /** It looked at new rows only, so a newer one may exist. */
  isPartial?: boolean;
  /** Only on an engine that bills: the catalog's mark from before the query, or null without one. */
  mark?: string | null;
  /** The catalog put the query off. Nothing else is set. */
  isUnchanged?: boolean;
}

/** Checks entries that are due together. `finish` is called exactly once for each. */
export type Checker = <Request extends CheckRequest>(
  requests: readonly Request[],
  finish: (request: Request, finding: Finding) => void,
) => void;
