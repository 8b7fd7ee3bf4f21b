import type { Meta, StoryObj } from "@storybook/react-vite";
import { useState } from "react";
import { useArgs } from "storybook/preview-api";
import { fakeSnapshot, type FakeSource } from "../packages/core/testing.js";
import { FreshnessProvider, type FreshnessProviderProps } from "../packages/react/index.js";
import { typed, withoutControls } from "./controls.js";
import { Dashboard } from "./dashboard.js";
import { answering, snapshotOf, STATUS_IDS, STATUS_URL } from "./snapshots.js";

const snapshot = snapshotOf(STATUS_IDS);
const fetcher = answering(snapshot);

export default {
  title: "FreshnessProvider",
  component: FreshnessProvider,
  args: { locale: "en-GB", pollInterval: "15s", exact: false },
  argTypes: {
    pollInterval: { control: "text" },
    messages: { control: "object" },
    ...withoutControls("snapshot", "endpoint", "headers", "credentials", "fetcher"),
    dashboard: { control: false, ...typed("DashboardId") },
    ...withoutControls("sources", "tenant", "onNewData", "children"),
  },
  render: (args) => (
    <FreshnessProvider snapshot={snapshot} fetcher={fetcher} {...args}>
      <Dashboard />
    </FreshnessProvider>
  ),
} satisfies Meta<typeof FreshnessProvider>;

type Story = StoryObj<typeof FreshnessProvider>;

export const EveryState: Story = {};

/** For a page that is saved as an image or a PDF. Printing does this by itself. */
export const ExactTimes: Story = { args: { exact: true, timeZone: "Europe/London" } };

function Scrubber(props: FreshnessProviderProps) {
  const [minutes, setMinutes] = useState(0);
  const isCheckFailing = minutes >= 150;
  // A second more, because a source is late only after its limit.
  const ageAt = (minute: number) => `${60 * minute + 1}s`;
  const aged = fakeSnapshot({
    orders: {
      label: "Orders",
      owner: "data-eng",
      age: ageAt(minutes),
      sla: { warnAfter: "90m", staleAfter: "4h" },
    },
    inventory: {
      label: "Inventory",
      owner: "supply-chain",
      age: ageAt(minutes + 20),
      sla: "26h",
      status: isCheckFailing ? "unknown" : "fresh",
    },
  });
  return (
    <FreshnessProvider {...props} snapshot={aged}>
      <label className="row">
        Minutes since the last load
        <input
          type="range"
          max={360}
          value={minutes}
          style={{ flex: 1 }}
          onChange={(event) => setMinutes(event.target.valueAsNumber)}
        />
        {minutes}
      </label>
      <Dashboard />
    </FreshnessProvider>
  );
}

/** Orders are late at 90 minutes and stale at 240. From 150, inventory cannot be checked. */
export const TimeScrubber: Story = {
  argTypes: withoutControls("pollInterval"),
  render: (args) => <Scrubber {...args} />,
};

const ORDERS_BY_TENANT: Record<string, FakeSource> = {
  acme: { age: "4m" },
  globex: { age: "3d", notice: { text: "Reconnect your shop to resume.", url: STATUS_URL } },
  initech: { status: "first-load" },
  umbrella: { status: "paused", age: "12d" },
};

const WORKSPACES = Object.entries(ORDERS_BY_TENANT).map(([tenant, orders]) => {
  const own = fakeSnapshot({ orders: { label: "Orders", ...orders } }, { tenant });
  return { tenant, snapshot: own, fetcher: answering(own) };
});

/** One table, and each customer sees the freshness of their own rows. */
export const Tenants: Story = {
  args: { tenant: "globex" },
  argTypes: { tenant: { control: "inline-radio", options: Object.keys(ORDERS_BY_TENANT) } },
  render: function Workspace(args) {
    const [, setArgs] = useArgs();
    return (
      <FreshnessProvider {...args} {...WORKSPACES.find(({ tenant }) => tenant === args.tenant)}>
        <label className="row">
          Workspace
          <select
            value={String(args.tenant)}
            onChange={({ target }) => setArgs({ tenant: target.value })}
          >
            {WORKSPACES.map(({ tenant }) => (
              <option key={tenant}>{tenant}</option>
            ))}
          </select>
        </label>
        <Dashboard />
      </FreshnessProvider>
    );
  },
};
