import type { Meta, StoryObj } from "@storybook/react-vite";
import { FreshnessBadge } from "../packages/react/index.js";
import { SOURCES_CONTROL, withoutControls } from "./controls.js";
import {
  answering,
  DAY_MS,
  MINUTE_MS,
  neverAnswers,
  snapshotOf,
  SOURCE_IDS,
  STATUS_IDS,
} from "./snapshots.js";
import { showing, withProvider } from "./with-provider.js";

export default {
  title: "FreshnessBadge",
  component: FreshnessBadge,
  args: { compact: false, exact: false },
  argTypes: { sources: SOURCES_CONTROL, ...withoutControls("asOf", "sla", "asChild", "children") },
  decorators: [
    (Story) => (
      <div className="row">
        <Story />
      </div>
    ),
    withProvider,
  ],
} satisfies Meta<typeof FreshnessBadge>;

type Story = StoryObj<typeof FreshnessBadge>;

const STATES = {
  orders: "New rows arrive",
  returns: "A quiet day: no new rows, and the sync runs",
  sales: "Past its limit",
  payments: "Far past its limit",
  tickets: "The pipeline has stopped",
  refunds: "No evidence either way",
  reviews: "A new customer",
};

/** The README's picture, docs/images/states.png, is of this story. */
export const EveryState: Story = {
  argTypes: withoutControls("sources"),
  render: (args) => (
    <div className="states">
      {Object.entries(STATES).map(([id, meaning]) => (
        <div key={id}>
          {meaning} <FreshnessBadge {...args} sources={id} />
        </div>
      ))}
    </div>
  ),
};

export const Fresh: Story = { args: { sources: ["orders"] } };
export const Warning: Story = { args: { sources: ["inventory"] } };
export const Stale: Story = { args: { sources: ["payments"] } };
export const Unknown: Story = { args: { sources: ["refunds"] } };

/** `syncedBy`: no new row for days, and a sync that has just found none. */
export const Synced: Story = { args: { sources: ["returns"] } };
export const FailedSync: Story = { args: { sources: ["tickets"] } };

/** `quietFor` has run out. */
export const SyncsBringNothing: Story = { args: { sources: ["disputes"] } };

/** A calm state: nothing is wrong, and nothing is claimed to be fresh. */
export const FirstLoad: Story = { args: { sources: ["reviews"] } };
export const Paused: Story = { args: { sources: ["campaigns"] } };

/** Before the first answer. This server never gives one, so the badge turns unknown after 10 s. */
export const Loading: Story = showing({}, { snapshot: null, fetcher: neverAnswers });

/** `sla: "none"`: an age, and no verdict. */
export const ReferenceData: Story = { args: { sources: ["countries"] } };

export const AllFresh: Story = { args: { sources: ["orders", "returns", "targets"] } };

/** The worst source decides, and is named. */
export const RollUp: Story = { args: { sources: ["orders", "inventory", "countries"] } };

/** A badge for each of the chosen sources. */
export const Compact: Story = {
  args: { compact: true, sources: [...STATUS_IDS, "reviews", "campaigns"] },
  render: ({ sources = [], ...args }) => (
    <>
      {[sources].flat().map((id) => (
        <FreshnessBadge key={id} {...args} sources={id} />
      ))}
    </>
  ),
};

/** For an image or a PDF, in which an age would soon be false. */
export const ExactTime: Story = { args: { sources: ["inventory"], exact: true } };

const yesterday = new Date(Date.now() - DAY_MS).toISOString().slice(0, 10);

/** A value that is only a date is shown as a day. */
export const Day: Story = showing({ mart: { asOfDay: yesterday, sla: "3d" } });

export const Month: Story = { args: { sources: ["targets"] } };

/** With `asOf` and `sla`, a badge needs no server. */
export const Standalone: Story = {
  args: { asOf: Date.now() - 25 * MINUTE_MS, sla: "2h" },
  argTypes: { asOf: { control: "date" }, sla: { control: "text" }, ...withoutControls("sources") },
};

const play: Story["play"] = ({ canvas, userEvent }) => userEvent.click(canvas.getByRole("button"));

export const StandaloneInTheFuture: Story = {
  args: { asOf: Date.now() + DAY_MS, sla: "2h" },
  argTypes: Standalone.argTypes,
  play,
};

const snapshot = snapshotOf(SOURCE_IDS);

export const Details: Story = {
  args: { sources: STATUS_IDS },
  parameters: { provider: { snapshot, fetcher: answering(snapshot) } },
  play,
};

/** With nothing to poll there is no "Check again". */
export const DetailsWithoutPolling: Story = { args: { sources: ["orders"] }, play };

/** A late group, a missing group and a late upstream source. */
export const DetailsWithCauses: Story = {
  args: { sources: ["sales", "shipments", "revenue"] },
  play,
};

export const DetailsOfSyncs: Story = {
  args: { sources: ["returns", "tickets", "disputes"] },
  play,
};
export const DetailsWithNotices: Story = { args: { sources: ["invoices", "accounts"] }, play };
export const DetailsOfCalmStates: Story = { args: { sources: ["reviews", "campaigns"] }, play };

export const CustomMarkup: Story = {
  args: {
    sources: STATUS_IDS,
    children: ({ sources }) =>
      `${sources.filter(({ status }) => status === "fresh").length} of ${sources.length} on time`,
  },
  argTypes: withoutControls("compact", "exact"),
};

/** With `asChild`, your design system's badge opens the details, and is styled by `data-status`. */
export const AsChild: Story = {
  args: { sources: ["inventory"] },
  render: (args) => (
    <FreshnessBadge {...args} asChild>
      <span className="own-badge" />
    </FreshnessBadge>
  ),
};
