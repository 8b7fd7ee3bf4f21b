/** The app's customers. freshness-kit calls each a tenant. */
export const WORKSPACES = { aurora: "Aurora", birch: "Birch", copper: "Copper" };

export type Workspace = keyof typeof WORKSPACES;

export const workspaces = Object.keys(WORKSPACES) as Workspace[];

export function toWorkspace(value: unknown): Workspace | undefined {
  return workspaces.find((workspace) => workspace === value);
}

export const REGIONS = ["Americas", "Asia", "Europe"] as const;

export type Region = (typeof REGIONS)[number];

/** What the dashboard shows, by source id. A card, the banner and an alert all use these names. */
export const LABELS = {
  orders: "Orders",
  best_sellers: "Best sellers",
  inventory: "Stock",
  refunds: "Refunds",
  finance: "Daily profit",
};
