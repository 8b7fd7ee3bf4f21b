import { SOURCE_IDS } from "./snapshots.js";

export const SOURCES_CONTROL = { control: "inline-check", options: SOURCE_IDS } as const;

/** react-docgen cannot read the type `readonly Item[]`. */
export const listOf = (item: string) => ({ table: { type: { summary: `readonly ${item}[]` } } });

/** For props that a control cannot set, or that a story would ignore. The docs still list them. */
export const withoutControls = (...names: string[]): Record<string, { control: false }> =>
  Object.fromEntries(names.map((name) => [name, { control: false }]));
