import { query } from "../simulation/database";

export interface Point {
  label: string;
  value: number;
}

const CHARTS = {
  revenue: `
    SELECT to_char(hour, 'HH24:MI') AS label, coalesce(total, 0)::int AS value
    FROM generate_series(date_trunc('hour', now()) - interval '23 hours', now(), '1 hour') AS hour
    LEFT JOIN (
      SELECT date_trunc('hour', updated_at) AS hour, sum(amount) AS total FROM orders GROUP BY 1
    ) AS sold USING (hour)
    ORDER BY hour`,
  stock: `SELECT product AS label, units AS value FROM inventory ORDER BY units DESC`,
  profit: `
    SELECT to_char(day, 'FMDD Mon') AS label, revenue - cost AS value
    FROM finance_daily WHERE day >= current_date - 28 ORDER BY day`,
};

export type ChartName = keyof typeof CHARTS;

export const chartNames = Object.keys(CHARTS) as ChartName[];

export function readChart(name: ChartName): Promise<Point[]> {
  return query<Point>(CHARTS[name]);
}
