import type { Meta, StoryObj } from "@storybook/react-vite";
import type { CSSProperties } from "react";
import { StaleBanner } from "../packages/react/index.js";
import { SOURCES_CONTROL, withoutControls } from "./controls.js";
import { answering, HOUR_MS, snapshotOf, STATUS_IDS } from "./snapshots.js";
import { showing, withProvider } from "./with-provider.js";

export default {
  title: "StaleBanner",
  component: StaleBanner,
  args: { dismissible: false },
  argTypes: { sources: SOURCES_CONTROL, ...withoutControls("children") },
  decorators: [withProvider],
} satisfies Meta<typeof StaleBanner>;

type Story = StoryObj<typeof StaleBanner>;

export const RollUp: Story = { args: { sources: STATUS_IDS } };

/** Nothing is visible. */
export const Fresh: Story = { args: { sources: ["orders"] } };
export const Warning: Story = { args: { sources: ["inventory"] } };
export const Stale: Story = { args: { sources: ["payments"] } };
export const Unknown: Story = { args: { sources: ["refunds"] } };
export const Dismissible: Story = { args: { sources: STATUS_IDS, dismissible: true } };

export const Syncs: Story = { args: { sources: ["returns", "tickets", "disputes"] } };

/** Nothing is visible: only the badge says that the first load is awaited. */
export const FirstLoad: Story = { args: { sources: ["reviews"] } };
export const Paused: Story = { args: { sources: ["campaigns"] } };

/** `by: "region"`: one region stopped loading, while the others keep the table new. */
export const LateGroup: Story = { args: { sources: ["sales"] } };

/** `expectGroups`: a region has no rows at all. */
export const MissingGroup: Story = { args: { sources: ["shipments"] } };

/** `minRows`: the job wrote 3 rows where it writes 50,000. */
export const ThinLoad: Story = { args: { sources: ["events"] } };

/** `minRows`: the table has never held a full load. */
export const TooFewRows: Story = { args: { sources: ["prices"] } };

/** `dependsOn`: it was rebuilt on time, from a source that had stopped. */
export const LateUpstream: Story = { args: { sources: ["revenue", "payments"] } };
export const UnknownUpstream: Story = { args: { sources: ["margins"] } };

/** An owner's words, over data that is fresh. */
export const Notice: Story = { args: { sources: ["visits"] } };

/** A notice never changes a status. */
export const NoticeOnAStaleSource: Story = { args: { sources: ["invoices"] } };
export const PlannedMaintenance: Story = { args: { sources: ["accounts"] } };

/** One reason is said once. */
export const Outage: Story = showing(
  Object.fromEntries(
    ["Orders", "Refunds", "Payments"].map((id) => [id, { status: "unknown", age: "10m" }]),
  ),
);

/** No source is no evidence. */
export const NoSources: Story = showing({});

export const Schedules: Story = showing({
  "Finance mart": {
    age: "27h",
    sla: "26h",
    dueAt: new Date(Date.now() - 2 * HOUR_MS).toISOString(),
  },
  "Support tickets": { age: "22h", sla: "20h", businessLimitMs: 4 * HOUR_MS, owner: "support-ops" },
});

/** The page's data is hours old, and the source has moved on. */
export const NewerDataAvailable: Story = {
  ...showing(
    { orders: { label: "Orders", status: "warning" } },
    { fetcher: answering(snapshotOf(["orders"])), pollInterval: "1s" },
  ),
  play: async ({ canvas }) => {
    await canvas.findByRole("button", { name: "Reload" }, { timeout: 20_000 });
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
    sources: STATUS_IDS,
    style: { "--fk-stale": "#a21caf", "--fk-radius": "0", "--fk-font": "serif" } as CSSProperties,
  },
};

export const CustomMarkup: Story = {
  args: {
    sources: ["payments"],
    children: ({ worst, ageText }) => (
      <span>
        The last {worst} arrived {ageText}.
      </span>
    ),
  },
  argTypes: withoutControls("dismissible"),
};
