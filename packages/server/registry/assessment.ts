import type { GroupFreshness, SourceFreshness, Status, Verdict } from "../../core/shared.js";
import type { Diagnosis } from "../problems.js";

/** An entry under one SLA at one moment. */
export interface Assessment extends Verdict {
  /** As a snapshot shows it. Frozen, since many snapshots share it. */
  freshness: SourceFreshness;
  /** The problem with its fix, for operators. */
  diagnosis: Diagnosis | null;
  /** The status by its own newest record or sync, whatever it was built from. */
  ownStatus: Status;
  /** It is `upstream-unknown` only for want of a reading from its build, or of the build's time. */
  lacksHistory: boolean;
  /** With `by`, for operators: the groups of the snapshot, and all others that were missing or late. */
  allGroups: (() => GroupFreshness[]) | undefined;
}
