import type { Meta, StoryObj } from "@storybook/react-vite";
import type { CSSProperties } from "react";
import { fakeSnapshot, type FakeSource } from "../packages/core/testing.js";
import { FreshnessProvider, StaleBanner } from "../packages/react/index.js";
import { mixedSnapshot } from "./snapshots.js";

export default {
  title: "StaleBanner",
  component: StaleBanner,
  args: { dismissible: false },
  argTypes: {
    sources: { control: "check", options: ["orders", "inventory", "payments", "refunds"] },
    children: { control: false },
  },
  decorators: [
    (Story, { parameters }) => (
      <FreshnessProvider snapshot={mixedSnapshot()} {...parameters.provider}>
        <Story />
      </FreshnessProvider>
    ),
  ],
} satisfies Meta<typeof StaleBanner>;

type Story = StoryObj<typeof StaleBanner>;

const HOUR_MS = 3_600_000;
const showing = (sources: Record<string, FakeSource>): Story => ({
  parameters: { provider: { snapshot: fakeSnapshot(sources) } },
});

/** Nothing is visible. */
export const Fresh: Story = { args: { sources: ["orders"] } };
export const Warning: Story = { args: { sources: ["inventory"] } };
export const Stale: Story = { args: { sources: ["payments"] } };
export const Unknown: Story = { args: { sources: ["refunds"] } };
export const RollUp: Story = {};
export const Dismissible: Story = { args: { dismissible: true } };

export const Schedules = showing({
  "Finance mart": {
    age: "27h",
    sla: "26h",
    dueAt: new Date(Date.now() - 2 * HOUR_MS).toISOString(),
  },
  "Support tickets": { age: "22h", sla: "20h", businessLimitMs: 4 * HOUR_MS, owner: "support-ops" },
});

/** The page's data is hours old, and the source has moved on. */
export const NewerDataAvailable: Story = {
  parameters: {
    provider: { snapshot: fakeSnapshot("warning"), fetcher: async () => fakeSnapshot("fresh") },
  },
};

export const FiftySources: Story = {
  args: { dismissible: true },
  ...showing(
    Object.fromEntries(
      Array.from({ length: 50 }, (_, index) => [
        `analytics_warehouse.fct_customer_subscription_renewals_by_region_${index}`,
        { age: `${130 + 5 * index}m`, owner: "analytics-engineering" },
      ]),
    ),
  ),
};

export const Themed: Story = {
  args: {
    style: { "--fk-stale": "#a21caf", "--fk-radius": "0", "--fk-font": "serif" } as CSSProperties,
  },
};

export const CustomMarkup: Story = {
  args: {
    children: ({ worst, ageText }) => (
      <span>
        The last {worst} arrived {ageText}.
      </span>
    ),
  },
};
