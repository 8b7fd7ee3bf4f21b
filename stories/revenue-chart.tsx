import { Line, LineChart, XAxis, YAxis } from "recharts";
import { useFreshness } from "../packages/react/index.js";

/** A period starts at `from` and ends before `to`. One with no rows has a total of 0. */
export interface Period {
  label: string;
  from: string;
  to: string;
  total: number;
}

/** Solid where the data is complete, dashed where more may come, and absent where there is none. */
export function RevenueChart({ periods }: { periods: Period[] }) {
  const { coverage } = useFreshness("orders");
  const points = periods.map(({ label, from, to, total }) => {
    const covered = coverage(from, to);
    const complete = covered === "full" ? total : null;
    // Until a period is complete, 0 means only that nothing has arrived.
    return { label, complete, soFar: complete ?? (covered === "none" ? null : total || null) };
  });
  return (
    <LineChart responsive width="100%" height={220} data={points} title="Revenue by day">
      <XAxis dataKey="label" stroke="currentColor" padding={{ left: 16, right: 16 }} />
      <YAxis stroke="currentColor" width="auto" />
      <Line
        dataKey="soFar"
        className="so-far"
        strokeDasharray="4 4"
        dot={{ strokeDasharray: "0", fill: "none" }}
        isAnimationActive={false}
      />
      <Line
        dataKey="complete"
        className="complete"
        strokeWidth={2}
        fill="#3182bd"
        isAnimationActive={false}
      />
    </LineChart>
  );
}
