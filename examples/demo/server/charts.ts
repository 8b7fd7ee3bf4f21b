import { REGIONS, type Workspace } from "../app/shop";
import { query } from "../simulation/database";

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

export interface Charts {
  revenue: Period[];
  sellers: Ranked[];
  stock: Ranked[];
  profit: Period[];
}

export type ChartName = keyof Charts;

const CHARTS: { [Name in ChartName]: (workspace: Workspace) => Promise<Charts[Name]> } = {
  revenue: (workspace) =>
    query(
      `SELECT to_char(hour, 'HH24:MI') AS label,
        to_json(hour) AS from, to_json(hour + '1 hour') AS to,
        array_agg(coalesce(total, 0) ORDER BY region) AS values
      FROM generate_series(date_trunc('hour', now()) - interval '23 hours', now(), '1 hour') AS hour
      CROSS JOIN unnest($2::text[]) AS region
      LEFT JOIN (
        SELECT date_trunc('hour', updated_at) AS hour, region, sum(amount)::int AS total
        FROM orders WHERE workspace = $1 GROUP BY 1, 2
      ) AS sold USING (hour, region)
      GROUP BY hour ORDER BY hour`,
      [workspace, REGIONS],
    ),
  sellers: (workspace) =>
    query(
      `SELECT product AS label, revenue AS value
      FROM best_sellers WHERE workspace = $1 ORDER BY value DESC`,
      [workspace],
    ),
  stock: () =>
    query(
      `SELECT product AS label, sum(units)::int AS value
      FROM inventory GROUP BY product ORDER BY value DESC`,
    ),
  profit: (workspace) =>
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

export function readChart<Name extends ChartName>(
  name: Name,
  workspace: Workspace,
): Promise<Charts[Name]> {
  return CHARTS[name](workspace);
}
