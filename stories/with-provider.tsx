import type { Decorator } from "@storybook/react-vite";
import { fakeSnapshot, type FakeSource } from "../packages/core/testing.js";
import { FreshnessProvider, type FreshnessProviderProps } from "../packages/react/index.js";
import { withoutControls } from "./controls.js";
import { snapshotOf, SOURCE_IDS } from "./snapshots.js";

const snapshot = snapshotOf(SOURCE_IDS);

/** Gives a story every sample source. `parameters.provider` replaces the provider's props. */
export const withProvider: Decorator = (Story, { parameters }) => (
  <FreshnessProvider snapshot={snapshot} {...parameters.provider}>
    <Story />
  </FreshnessProvider>
);

/** A story with sources of its own, which the `sources` control does not list. */
export const showing = (sources: Record<string, FakeSource>, props?: FreshnessProviderProps) => ({
  argTypes: withoutControls("sources"),
  parameters: { provider: { snapshot: fakeSnapshot(sources), ...props } },
});
