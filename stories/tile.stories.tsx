import type { Meta, StoryObj } from "@storybook/react-vite";
import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { fakeSnapshot } from "../packages/core/testing.js";
import { FreshnessBadge, FreshnessTile } from "../packages/react/index.js";
import { typed, SOURCES_CONTROL, withoutControls } from "./controls.js";
import { answering, snapshotOf } from "./snapshots.js";
import { showing, withProvider } from "./with-provider.js";

function WithQueries({ children }: { children: ReactNode }) {
  const [client] = useState(() => new QueryClient());
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}

export default {
  title: "FreshnessTile",
  component: FreshnessTile,
  argTypes: {
    sources: SOURCES_CONTROL,
    queryKeys: { control: false, ...typed("readonly QueryKey[]") },
    ...withoutControls("snapshot", "onNewData", "children"),
  },
  decorators: [
    (Story) => (
      <div className="tiles">
        <Story />
      </div>
    ),
    withProvider,
    (Story) => (
      <WithQueries>
        <Story />
      </WithQueries>
    ),
  ],
  render: (args) => (
    <FreshnessTile className="card" {...args}>
      This week
      <p>12,480</p>
    </FreshnessTile>
  ),
} satisfies Meta<typeof FreshnessTile>;

type Story = StoryObj<typeof FreshnessTile>;

export const Warning: Story = { args: { sources: ["inventory"] } };

/** Fresh data has no outline. */
export const Fresh: Story = { args: { sources: ["orders"] } };
export const Synced: Story = { args: { sources: ["returns"] } };
export const FailedSync: Story = { args: { sources: ["tickets"] } };
export const Stale: Story = { args: { sources: ["payments"] } };
export const Unknown: Story = { args: { sources: ["refunds"] } };
export const FirstLoad: Story = { args: { sources: ["reviews"] } };
export const Paused: Story = { args: { sources: ["campaigns"] } };

/** A badge inside a tile speaks of the tile's data. */
export const BadgeInHeader: Story = {
  args: { sources: ["inventory"], badge: false },
  render: (args) => (
    <FreshnessTile className="card" {...args}>
      <header>
        This week <FreshnessBadge compact />
      </header>
      <p>12,480</p>
    </FreshnessTile>
  ),
};

const fail = () => Promise.reject(new Error("The report is not available"));

const hourOld = fakeSnapshot(
  { orders: { label: "Orders", age: "1h" } },
  { now: Date.now() - 1000 },
);

/** The tile speaks of the snapshot that came with its data. New orders have come, and its reload fails. */
export const ReloadFails: Story = {
  ...showing({}, { snapshot: null, fetcher: answering(snapshotOf(["orders"])) }),
  args: { snapshot: hourOld, onNewData: fail },
  play: async ({ canvas }) => {
    await canvas.findByText(/could not be loaded/, {}, { timeout: 20_000 });
  },
};

interface FigureProps {
  name: string;
  /** What the page was loaded with. */
  initialData?: string;
  load: () => Promise<string>;
}

function Figure({ name, initialData, load }: FigureProps) {
  const queryKey = [name];
  const { data } = useQuery({
    queryKey,
    queryFn: load,
    initialData,
    staleTime: Infinity,
    retry: false,
  });
  return (
    <FreshnessTile className="card" sources="orders" queryKeys={[queryKey]}>
      {name}
      <p>{data ?? "–"}</p>
    </FreshnessTile>
  );
}

/** New orders have arrived. Both tiles draw them, and only the one whose refetch failed looks old. */
export const TiedToQueries: Story = {
  ...showing(
    { orders: { label: "Orders", status: "warning" } },
    { fetcher: answering(snapshotOf(["orders"])), pollInterval: "1s" },
  ),
  render: () => (
    <>
      <Figure name="Orders" initialData="12,480" load={async () => "12,733"} />
      <Figure name="Revenue" initialData="€86,240" load={fail} />
    </>
  ),
  play: async ({ canvas }) => {
    await canvas.findByText("12,733", {}, { timeout: 20_000 });
  },
};

/** The source is fresh, but this tile's query has never succeeded. */
export const NotLoaded: Story = {
  argTypes: withoutControls("sources"),
  render: () => <Figure name="Revenue" load={fail} />,
  play: async ({ canvas, userEvent }) => {
    await userEvent.click(
      await canvas.findByRole("button", { name: /unknown/ }, { timeout: 20_000 }),
    );
  },
};
