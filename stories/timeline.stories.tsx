import type { Meta, StoryObj } from "@storybook/react-vite";
import { FreshnessTimeline } from "../packages/react/index.js";
import { typed, withoutControls } from "./controls.js";
import { hourlyLoads, loadPaymentsHistory, type Outage } from "./histories.js";
import { neverAnswers } from "./snapshots.js";
import { withProvider } from "./with-provider.js";

const RANGES = ["1h", "24h", "7d", "30d", "90d"];

export default {
  title: "FreshnessTimeline",
  component: FreshnessTimeline,
  args: { source: "orders", defaultRange: "24h", ranges: RANGES },
  argTypes: {
    defaultRange: { control: "inline-radio", options: RANGES },
    ranges: { control: "inline-check", options: RANGES, ...typed("readonly Duration[]") },
    source: { control: false, ...typed("SourceId") },
    ...withoutControls("range", "onRangeChange", "history", "loadHistory"),
  },
  decorators: [withProvider],
  // A default holds only at the start, so another one starts the timeline again.
  render: (args) => <FreshnessTimeline key={args.defaultRange} {...args} />,
} satisfies Meta<typeof FreshnessTimeline>;

type Story = StoryObj<typeof FreshnessTimeline>;

export const OpenIncident: Story = {
  args: { source: "payments", loadHistory: loadPaymentsHistory },
};

export const NoIncidents: Story = { args: { loadHistory: hourlyLoads([]) } };

/** Time in which nobody checked is hatched, and is never counted as fresh. */
export const NotAlwaysChecked: Story = { args: { loadHistory: hourlyLoads([], 15) } };

const NIGHTS = Array.from({ length: 7 }, (_, day): Outage => {
  const lastLoad = 24 * day + 14;
  return [lastLoad, lastLoad - 3 - (day % 3)];
});

export const LateEveryNight: Story = {
  args: { defaultRange: "7d", loadHistory: hourlyLoads(NIGHTS) },
};

export const Loading: Story = { args: { loadHistory: neverAnswers } };

export const Failed: Story = {
  args: { loadHistory: () => Promise.reject(new Error("The server has no store")) },
};
