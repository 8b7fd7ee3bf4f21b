import type { FreshnessSnapshot, Status } from "../../core/shared.js";
import type { Incident } from "../../server/shared.js";

// What the server sends to its own pages. Not a public format.

export interface DashboardEntry {
  id: string;
  /** Ids in the snapshot. */
  sources: string[];
}

export interface Overview {
  /** Every source, and after them a copy of each that a dashboard holds to a limit of its own. */
  snapshot: FreshnessSnapshot;
  dashboards: DashboardEntry[];
  /** The open ones first, then the newest. Null while the store cannot be read. */
  incidents: Incident[] | null;
}

/** The id of such a copy. No real id holds a comma. */
export const copyId = (source: string, dashboard: string): string => `${source},${dashboard}`;
export const originalId = (id: string): string => id.split(",")[0]!;

/** An equal slice of the plotted time. */
export interface PlotColumn {
  /** The worst status seen. Null where nobody checked at all. */
  status: Status | null;
  /** The greatest age seen. */
  ageMs: number | null;
  /** The age at which that reading was to turn late, and stale. */
  warnMs: number | null;
  staleMs: number | null;
  /** Nobody checked for most of this slice. */
  isUnobserved: boolean;
}

export interface Plot {
  fromMs: number;
  toMs: number;
  columns: PlotColumn[];
}

export interface EmbedData {
  name: string;
  snapshot: FreshnessSnapshot;
  timeZone: string | undefined;
}
