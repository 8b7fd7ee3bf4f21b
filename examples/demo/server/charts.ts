import type { FreshnessSnapshot } from "freshness-kit";
import { REGIONS, type Workspace } from "../app/shop";
import { query } from "../simulation/database";
import { freshness } from "./freshness";

export interface Ranked {
  label: string;
  value: number;
}

/** From `from` until just before `to`, with a value for each series. */
export interface Period {
  label: string;
  from: string;
  to: string;
  values: number[];
}

/** By the id of the source that each is drawn from. */
export interface Charts {
  orders: Period[];
  best_sellers: Ranked[];
  inventory: Ranked[];
  refunds: Period[];
  finance: Period[];
}

export type ChartName = keyof Charts;

export type LoadedCharts = {
  [Name in ChartName]: { data: Charts[Name]; snapshot: FreshnessSnapshot };
};

const HOUR = `to_char(hour, 'HH24:MI') AS label, to_json(hour) AS from, to_json(hour + '1 hour') AS to`;
const LAST_DAY = `generate_series(date_trunc('hour', now()) - interval '23 hours', now(), '1 hour') AS hour`;

const CHARTS: { [Name in ChartName]: (workspace: Workspace) => Promise<Charts[Name]> } = {
  orders: (workspace) =>
    query(
      `SELECT ${HOUR}, array_agg(coalesce(total, 0) ORDER BY region) AS values
      FROM ${LAST_DAY}
      CROSS JOIN unnest($2::text[]) AS region
      LEFT JOIN (
        SELECT date_trunc('hour', updated_at) AS hour, region, sum(amount)::int AS total
        FROM orders WHERE workspace = $1 GROUP BY 1, 2
      ) AS sold USING (hour, region)
      GROUP BY hour ORDER BY hour`,
      [workspace, REGIONS],
    ),
  best_sellers: (workspace) =>
    query(
      `SELECT product AS label, revenue AS value
      FROM best_sellers WHERE workspace = $1 ORDER BY value DESC`,
      [workspace],
    ),
  inventory: () =>
    query(
      `SELECT product AS label, sum(units)::int AS value
      FROM inventory GROUP BY product ORDER BY value DESC`,
    ),
  refunds: (workspace) =>
    query(
      `SELECT ${HOUR}, ARRAY[coalesce(sum(amount), 0)::int] AS values
      FROM ${LAST_DAY}
      LEFT JOIN refunds ON workspace = $1 AND date_trunc('hour', created_at) = hour
      GROUP BY hour ORDER BY hour`,
      [workspace],
    ),
  finance: (workspace) =>
    query(
      `SELECT to_char(current_date - ago, 'FMDD Mon') AS label,
        to_json(current_date - ago) AS from, to_json(current_date - ago + 1) AS to,
        array_remove(ARRAY[profit], NULL) AS values
      FROM generate_series(1, 28) AS ago
      LEFT JOIN finance_daily ON day = current_date - ago AND workspace = $1
      ORDER BY ago DESC`,
      [workspace],
    ),
};

export const chartNames = Object.keys(CHARTS) as ChartName[];

/** A chart's rows, with the snapshot that speaks of them. */
export function loadChart<Name extends ChartName>(name: Name, tenant: Workspace) {
  return freshness.loadWith({ sources: [name as ChartName], tenant }, () => CHARTS[name](tenant));
}
