import { createMonitor, type Alert, type HeldAlert } from "freshness-kit/monitor";
import { createFreshness } from "freshness-kit/server";
import { LABELS, REGIONS, workspaces } from "../app/shop";
import { database, query, store } from "../simulation/database";

export const freshness = createFreshness({
  name: "demo",
  database,
  // Keeps notices, and what each source was when a mart was built from it.
  store,
  sources: {
    // All workspaces stream into one table. Each is as old as its own slowest region.
    orders: {
      label: LABELS.orders,
      owner: "checkout",
      column: "updated_at",
      tenantColumn: "workspace",
      by: "region",
      expectGroups: REGIONS,
      sla: "1m",
    },
    // A mart whose job calls record(). Rebuilt on time from late orders, it is late too.
    best_sellers: {
      label: LABELS.best_sellers,
      owner: "analytics",
      perTenant: true,
      dependsOn: "orders",
      sla: "10m",
    },
    // One warehouse for all, counted on a schedule. A load of a few rows makes nothing fresh.
    inventory: {
      label: LABELS.inventory,
      owner: "logistics",
      column: "counted_at",
      loadedAtColumn: "counted_at",
      minRows: 500,
      sla: { cron: "*/5 * * * *", warnAfter: "30m", staleAfter: "90m" },
    },
    // Hours pass without a refund. While the sync runs, that is a quiet day and no fault.
    refunds: {
      label: LABELS.refunds,
      owner: "payments",
      column: "created_at",
      tenantColumn: "workspace",
      syncedBy: "sync_runs",
      quietFor: "7d",
      sla: "1h",
    },
    sync_runs: {
      label: "Refunds sync",
      owner: "payments",
      column: "finished_at",
      tenantColumn: "workspace",
      where: "status = 'ok'",
      failedAt: "CASE WHEN status = 'failed' THEN finished_at END",
      sla: "1h",
    },
    // A function, which can tell "not loaded yet" from "broken". Yesterday is up to 48 hours old.
    finance: {
      label: LABELS.finance,
      owner: "finance-data",
      perTenant: true,
      async read({ tenant }) {
        const [newest] = await query<{ asOf: string; lastLoadedAt: Date }>(
          `SELECT day::text AS "asOf", loaded_at AS "lastLoadedAt"
          FROM finance_daily WHERE workspace = $1 ORDER BY day DESC LIMIT 1`,
          [tenant],
        );
        return newest ?? { problem: { reason: "first-load" } };
      },
      sla: { warnAfter: "49h", staleAfter: "72h" },
    },
  },
  dashboards: { sales: ["orders", "best_sellers", "inventory", "refunds", "finance"] },
  // This and the monitor's times are far below the defaults, so that nobody has to wait.
  cacheTtl: "1s",
});

// Components then take only the ids above.
declare module "freshness-kit" {
  interface Register {
    freshness: typeof freshness;
  }
}

/** The latest alerts, newest first. An app would use slack(), email() or webhook() instead. */
let sent: Alert[] = [];

export const monitor = createMonitor(freshness, {
  tenants: workspaces,
  every: "2s",
  confirmAfter: "3s",
  notify: (alert) => {
    sent = [alert, ...sent].slice(0, 20);
  },
});

export interface AlertLog {
  sent: Alert[];
  held: HeldAlert[];
}

export const alertLog = (): AlertLog => ({ sent, held: monitor.held() });
