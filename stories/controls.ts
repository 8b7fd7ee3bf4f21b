import { SOURCE_IDS } from "./snapshots.js";

export const SOURCES_CONTROL = { control: "inline-check", options: SOURCE_IDS } as const;

/** For a type that react-docgen cannot read, such as `readonly Item[]`. */
export const typed = (summary: string) => ({ table: { type: { summary } } });

/** For props that a control cannot set, or that a story would ignore. The docs still list them. */
export const withoutControls = (...names: string[]): Record<string, { control: false }> =>
  Object.fromEntries(names.map((name) => [name, { control: false }]));
