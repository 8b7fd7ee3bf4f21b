import type { Meta, StoryObj } from "@storybook/react-vite";
import { useState } from "react";
import { fakeSnapshot } from "../packages/core/testing.js";
import { FreshnessProvider } from "../packages/react/index.js";
import { Dashboard } from "./dashboard.js";
import { mixedSnapshot } from "./snapshots.js";
import { ARABIC, GERMAN, JAPANESE } from "./translations.js";

export default {
  title: "FreshnessProvider",
  component: FreshnessProvider,
  args: { snapshot: mixedSnapshot() },
  argTypes: { children: { control: false } },
  render: (args) => (
    <div className="stack" lang={args.locale} dir={args.locale?.startsWith("ar") ? "rtl" : "ltr"}>
      <FreshnessProvider {...args}>
        <Dashboard />
      </FreshnessProvider>
    </div>
  ),
} satisfies Meta<typeof FreshnessProvider>;

type Story = StoryObj<typeof FreshnessProvider>;

export const EveryState: Story = {};

function Scrubber() {
  const [minutes, setMinutes] = useState(0);
  const isCheckFailing = minutes >= 150;
  const snapshot = fakeSnapshot({
    orders: {
      label: "Orders",
      owner: "data-eng",
      age: `${minutes + 1}m`,
      sla: { warnAfter: "90m", staleAfter: "4h" },
    },
    inventory: {
      label: "Inventory",
      owner: "supply-chain",
      age: `${minutes + 20}m`,
      sla: "26h",
      status: isCheckFailing ? "unknown" : "fresh",
    },
  });
  return (
    <FreshnessProvider snapshot={snapshot}>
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
  render: () => <Scrubber />,
  parameters: { controls: { disable: true } },
};

export const German: Story = {
  args: { locale: "de", messages: GERMAN, timeZone: "Europe/Berlin" },
};
export const Japanese: Story = {
  args: { locale: "ja", messages: JAPANESE, timeZone: "Asia/Tokyo" },
};
export const Arabic: Story = {
  args: { locale: "ar-EG", messages: ARABIC, timeZone: "Africa/Cairo" },
};
