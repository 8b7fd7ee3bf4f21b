import type { Meta, StoryObj } from "@storybook/react-vite";
import { fakeSnapshot } from "../packages/core/testing.js";
import { FreshnessProvider, FreshnessTile } from "../packages/react/index.js";
import { RevenueChart, type Period } from "./revenue-chart.js";
// oxlint-disable-next-line import/default -- with ?raw, Vite gives the file's text
import recipe from "./revenue-chart.tsx?raw";
import { DAY_MS, HOUR_MS } from "./snapshots.js";

const TOTALS = [620, 710, 680, 790, 760, 840, 810, 900, 870, 940];

const formatUtc = (at: number | string, style: Intl.DateTimeFormatOptions) =>
  new Date(at).toLocaleString("en-GB", { ...style, timeZone: "UTC" });

/** The last ten days in UTC, as a query gives them when the rows end at `throughMs`. */
function daysThrough(throughMs: number): Period[] {
  const todayMs = Math.floor(Date.now() / DAY_MS) * DAY_MS;
  return TOTALS.map((total, index) => {
    const fromMs = todayMs - (TOTALS.length - 1 - index) * DAY_MS;
    const share = Math.min(1, Math.max(0, (throughMs - fromMs) / DAY_MS));
    return {
      label: formatUtc(fromMs, { day: "numeric", month: "short" }),
      from: new Date(fromMs).toISOString(),
      to: new Date(fromMs + DAY_MS).toISOString(),
      total: Math.ceil(total * share),
    };
  });
}

interface Args {
  ageHours: number;
  isKnown: boolean;
  isSynced: boolean;
}

/**
 * `useFreshness` gives `dataThrough`, where the page's data ends, and `coverage(from, to)` for each
 * period of a chart. With them, this Recharts line does not plunge to zero where the data ends.
 */
export default {
  title: "Chart coverage",
  args: { ageHours: 0, isKnown: true, isSynced: false },
  argTypes: {
    ageHours: {
      description: "The age of the newest order.",
      control: { type: "range", min: 0, max: 168 },
    },
    isKnown: { description: "Whether the source has a reading." },
    isSynced: { description: "Whether a sync has just found no newer order." },
  },
  parameters: { docs: { source: { code: recipe, language: "tsx" } } },
  render: ({ ageHours, isKnown, isSynced }) => {
    const throughMs = Date.now() - ageHours * HOUR_MS;
    const asOf = isKnown ? new Date(throughMs).toISOString() : null;
    const orders = { label: "Orders", asOf, synced: isSynced ? "4m" : undefined };
    return (
      <FreshnessProvider snapshot={fakeSnapshot({ orders })}>
        <FreshnessTile className="card chart">
          {({ dataThrough }) => (
            <>
              <strong>Revenue by day</strong>
              <RevenueChart periods={daysThrough(throughMs)} />
              {dataThrough
                ? `Data through ${formatUtc(dataThrough, { dateStyle: "medium", timeStyle: "short" })} UTC.`
                : "It is not known where the data ends."}{" "}
              A dashed line may still rise.
            </>
          )}
        </FreshnessTile>
      </FreshnessProvider>
    );
  },
} satisfies Meta<Args>;

type Story = StoryObj<Args>;

/** The load stopped two days ago. That day is partial, and the days since are not drawn. */
export const StoppedLoad: Story = { args: { ageHours: 48 } };

/** No order came for two days, and the sync runs. Those days are complete, and are zero. */
export const QuietDays: Story = { args: { ageHours: 60, isSynced: true } };

/** The data is fresh, and today is not over. */
export const PartialDay: Story = {};

/** With no reading, no day is drawn as complete. */
export const Unknown: Story = { args: { ageHours: 48, isKnown: false } };
