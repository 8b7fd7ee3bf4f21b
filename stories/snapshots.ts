import { fakeSnapshot } from "../packages/core/testing.js";

const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();

/** One source in each state. */
export const mixedSnapshot = () =>
  fakeSnapshot({
    orders: { label: "Orders", owner: "data-eng", lastLoadedAt: ago(3) },
    inventory: { label: "Inventory", owner: "supply-chain", age: "28h", sla: "26h" },
    payments: { label: "Payments", owner: "finance-data", age: "7h", lastLoadedAt: ago(415) },
    refunds: { label: "Refunds", owner: "finance-data", status: "unknown" },
    countries: { label: "Countries", age: "40d", sla: "none" },
  });
