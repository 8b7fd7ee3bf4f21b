import type { Meta, StoryObj } from "@storybook/react-vite";
import { fakeSnapshot } from "../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider } from "../packages/react/index.js";
import { mixedSnapshot } from "./snapshots.js";

export default {
  title: "FreshnessBadge",
  component: FreshnessBadge,
  args: { compact: false },
  argTypes: {
    sources: {
      control: "check",
      options: ["orders", "inventory", "payments", "refunds", "countries"],
    },
    sla: { control: "text" },
    asOf: { control: "date" },
    children: { control: false },
  },
  decorators: [
    (Story, { parameters }) => (
      <FreshnessProvider snapshot={mixedSnapshot()} {...parameters.provider}>
        <div className="row">
          <Story />
        </div>
      </FreshnessProvider>
    ),
  ],
} satisfies Meta<typeof FreshnessBadge>;

type Story = StoryObj<typeof FreshnessBadge>;

export const Fresh: Story = { args: { sources: ["orders"] } };
export const Warning: Story = { args: { sources: ["inventory"] } };
export const Stale: Story = { args: { sources: ["payments"] } };
export const Unknown: Story = { args: { sources: ["refunds"] } };

/** Before the first answer. This server never gives one, so the badge turns unknown after 10 s. */
export const Loading: Story = {
  parameters: { provider: { snapshot: undefined, fetcher: () => new Promise(() => {}) } },
};

/** `sla: "none"`: an age, and no verdict. */
export const ReferenceData: Story = { args: { sources: ["countries"] } };

/** The worst source decides. */
export const RollUp: Story = { args: { sources: ["orders", "inventory", "countries"] } };

export const Compact: Story = {
  args: { compact: true },
  render: (args) => (
    <>
      {mixedSnapshot().sources.map(({ id }) => (
        <FreshnessBadge key={id} {...args} sources={id} />
      ))}
    </>
  ),
};

const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);

/** A value that is only a date is shown as a day. */
export const Day: Story = {
  parameters: { provider: { snapshot: fakeSnapshot({ mart: { asOfDay: yesterday, sla: "3d" } }) } },
};

export const Standalone: Story = { args: { asOf: Date.now() - 25 * 60_000, sla: "2h" } };

const snapshot = mixedSnapshot();

export const Details: Story = {
  parameters: { provider: { snapshot, fetcher: async () => snapshot } },
  play: ({ canvas, userEvent }) => userEvent.click(canvas.getByRole("button")),
};

/** With nothing to poll there is no "Check again". */
export const DetailsWithoutPolling: Story = { play: Details.play };

export const CustomMarkup: Story = {
  args: {
    children: ({ sources }) =>
      `${sources.filter(({ status }) => status === "fresh").length} of ${sources.length} on time`,
  },
};
