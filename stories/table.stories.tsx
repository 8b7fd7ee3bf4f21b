import type { Meta, StoryObj } from "@storybook/react-vite";
import { FreshnessTable } from "../packages/react/index.js";
import { typed, SOURCES_CONTROL, withoutControls } from "./controls.js";
import { neverAnswers, STATUS_IDS } from "./snapshots.js";
import { showing, withProvider } from "./with-provider.js";

export default {
  title: "FreshnessTable",
  component: FreshnessTable,
  args: { pageSize: 25 },
  argTypes: {
    sources: SOURCES_CONTROL,
    pageSize: { control: { type: "number", min: 1 } },
    defaultQuery: { control: "object" },
    columns: { control: false, ...typed("readonly TableColumn[]") },
    ...withoutControls("query", "onQueryChange", "listing"),
    ...withoutControls("renderName", "renderNote", "sinceOf"),
  },
  decorators: [withProvider],
  // A default holds only at the start, so another one starts the table again.
  render: (args) => <FreshnessTable key={JSON.stringify(args.defaultQuery)} {...args} />,
} satisfies Meta<typeof FreshnessTable>;

type Story = StoryObj<typeof FreshnessTable>;

export const EveryState: Story = {};

export const NotFresh: Story = {
  args: { sources: STATUS_IDS, defaultQuery: { show: "not-fresh" } },
};

export const NothingMatches: Story = { args: { defaultQuery: { search: "weather" } } };

/** This server never answers, so the table says after 10 s that it could not be reached. */
export const Loading: Story = showing({}, { snapshot: null, fetcher: neverAnswers });

const OWNERS = ["analytics-engineering", "finance-data", "supply-chain"];

export const FiveHundredSources: Story = {
  args: { pageSize: 5 },
  ...showing(
    Object.fromEntries(
      Array.from({ length: 500 }, (_, index) => [
        `analytics_warehouse.fct_subscription_renewals_${index}`,
        { age: `${25 * index + 1}s`, owner: OWNERS[index % OWNERS.length] },
      ]),
    ),
  ),
};

export const OwnColumns: Story = {
  args: {
    sources: ["orders", "inventory", "payments"],
    columns: [{ header: "Table", cell: ({ id }) => <code>public.{id}</code> }],
  },
};
