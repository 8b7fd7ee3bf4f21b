import type { Point } from "../server/charts";

interface ChartProps {
  points: Point[];
}

const count = new Intl.NumberFormat("en-US");
const dollars = (value: number) => `$${count.format(value)}`;
const total = (points: Point[]) => points.reduce((sum, { value }) => sum + value, 0);

/** Gives a value's size as a percentage of the largest. */
function scale(points: Point[]): (value: number) => number {
  const largest = Math.max(1, ...points.map(({ value }) => value));
  return (value) => Math.round((value / largest) * 1000) / 10;
}

function Headline({ figure, note }: { figure: string; note: string }) {
  return (
    <p className="headline">
      <strong>{figure}</strong> {note}
    </p>
  );
}

function Axis({ points }: ChartProps) {
  return (
    <div className="axis" aria-hidden>
      {[0, points.length >> 1, -1].map((at, index) => (
        <span key={index}>{points.at(at)!.label}</span>
      ))}
    </div>
  );
}

export function RevenueChart({ points }: ChartProps) {
  const size = scale(points);
  return (
    <>
      <Headline figure={dollars(total(points))} note="last 24 hours, UTC" />
      <div className="plot columns" aria-hidden>
        {points.map(({ label, value }) => (
          <div
            key={label}
            title={`${label}: ${dollars(value)}`}
            style={{ height: `${size(value)}%` }}
          />
        ))}
      </div>
      <Axis points={points} />
    </>
  );
}

export function StockChart({ points }: ChartProps) {
  const size = scale(points);
  return (
    <>
      <Headline figure={count.format(total(points))} note="units" />
      <ul className="bars">
        {points.map(({ label, value }) => (
          <li key={label}>
            {label}
            <div style={{ width: `${size(value)}%` }} />
            <span>{count.format(value)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

export function ProfitChart({ points }: ChartProps) {
  const size = scale(points);
  const last = points.at(-1)!;
  const width = points.length - 1;
  const line = points.map(({ value }, x) => `${x},${100 - size(value)}`).join(" ");
  return (
    <>
      <Headline figure={dollars(last.value)} note={`on ${last.label}`} />
      <svg className="plot" viewBox={`0 0 ${width} 100`} preserveAspectRatio="none" aria-hidden>
        <polygon points={`0,100 ${line} ${width},100`} />
        <polyline points={line} />
      </svg>
      <Axis points={points} />
    </>
  );
}
