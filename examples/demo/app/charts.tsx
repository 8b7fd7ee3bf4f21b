import type { FreshnessSummary } from "freshness-kit";
import type { ChartName, Charts, Period, Ranked } from "../server/charts";
import { REGIONS } from "./shop";

export interface ChartProps<Name extends ChartName> {
  rows: Charts[Name];
  coverage: FreshnessSummary["coverage"];
}

const count = new Intl.NumberFormat("en-US");
const dollars = (value: number) => `$${count.format(value)}`;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Gives a value's size as a percentage of the largest. */
function scale(values: number[]): (value: number) => string {
  const largest = Math.max(1, ...values);
  return (value) => `${Math.round((value / largest) * 1000) / 10}%`;
}

/** A round number for the top of an axis, whose half is round too. */
function axisTop(values: number[]): number {
  const largest = Math.max(10, ...values);
  const power = 10 ** Math.floor(Math.log10(largest));
  return power * ([1, 2, 3, 4, 5, 6, 8].find((step) => step * power >= largest) ?? 10);
}

function Headline({ figure, note }: { figure: string; note: string }) {
  return (
    <p className="headline">
      <strong>{figure}</strong> {note}
    </p>
  );
}

interface ColumnsProps {
  rows: Period[];
  coverage: FreshnessSummary["coverage"];
  series?: readonly string[];
}

/** An empty period is a zero only if the data covers it. One that is not whole is drawn faint. */
function Columns({ rows, coverage, series = [] }: ColumnsProps) {
  const top = axisTop(rows.map(({ values }) => sum(values)));
  const size = scale([top]);
  const columns = rows.map(({ label, from, to, values }) => {
    const total = sum(values);
    const covered = coverage(from, to);
    if (covered === "full") return { label, values, kind: "full", text: dollars(total) };
    if (covered === "partial" || total > 0) {
      return { label, values, kind: "partial", text: `${dollars(total)} so far` };
    }
    return { label, values: [], kind: "none", text: "no data" };
  });
  const has = (kind: string) => columns.some((column) => column.kind === kind);
  return (
    <div className="columns" aria-hidden>
      <div className="values">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{dollars(value)}</span>
        ))}
      </div>
      <div className="plot">
        {columns.map(({ label, values, kind, text }) => (
          <div key={label} data-coverage={kind} title={`${label}: ${text}`}>
            {values.map((value, index) => (
              <i key={index} data-series={index} style={{ height: size(value) }} />
            ))}
          </div>
        ))}
      </div>
      <div className="axis">
        {[0, rows.length >> 1, -1].map((at) => (
          <span key={at}>{rows.at(at)?.label}</span>
        ))}
      </div>
      <div className="legend">
        {series.map((name, index) => (
          <span key={name}>
            <i data-series={index} /> {name}
          </span>
        ))}
        {has("partial") && (
          <span data-coverage="partial">
            <i data-series={0} /> Incomplete
          </span>
        )}
        {has("none") && (
          <span>
            <i data-coverage="none" /> No data
          </span>
        )}
      </div>
    </div>
  );
}

function Bars({ rows, format }: { rows: Ranked[]; format: (value: number) => string }) {
  const size = scale(rows.map(({ value }) => value));
  return (
    <ul className="bars">
      {rows.map(({ label, value }) => (
        <li key={label}>
          {label}
          <div style={{ width: size(value) }} />
          <span>{format(value)}</span>
        </li>
      ))}
    </ul>
  );
}

export function OrdersChart({ rows, coverage }: ChartProps<"orders">) {
  const total = sum(rows.flatMap(({ values }) => values));
  return (
    <>
      <Headline figure={dollars(total)} note="last 24 hours, UTC" />
      <Columns rows={rows} coverage={coverage} series={REGIONS} />
    </>
  );
}

export function RefundsChart({ rows, coverage }: ChartProps<"refunds">) {
  return (
    <>
      <Headline
        figure={dollars(sum(rows.flatMap(({ values }) => values)))}
        note="last 24 hours, UTC"
      />
      <Columns rows={rows} coverage={coverage} />
    </>
  );
}

export function ProfitChart({ rows, coverage }: ChartProps<"finance">) {
  const last = rows.findLast(({ values }) => values.length > 0);
  if (!last) return <p className="empty">No data yet.</p>;
  return (
    <>
      <Headline figure={dollars(sum(last.values))} note={`on ${last.label}`} />
      <Columns rows={rows} coverage={coverage} />
    </>
  );
}

export function BestSellersChart({ rows }: ChartProps<"best_sellers">) {
  return (
    <>
      <Headline figure={rows[0]?.label ?? ""} note="leads" />
      <Bars rows={rows} format={dollars} />
    </>
  );
}

export function StockChart({ rows }: ChartProps<"inventory">) {
  return (
    <>
      <Headline figure={count.format(sum(rows.map(({ value }) => value)))} note="units" />
      <Bars rows={rows} format={(units) => count.format(units)} />
    </>
  );
}
