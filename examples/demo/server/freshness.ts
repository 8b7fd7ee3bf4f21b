import { createMonitor, type Alert } from "freshness-kit/monitor";
import { createFreshness } from "freshness-kit/server";
import { database } from "../simulation/database";

export const freshness = createFreshness({
  database,
  sources: {
    // A stream, read as MAX(updated_at). Late after a minute, stale after a minute and a half.
    orders: { label: "Order stream", owner: "checkout", column: "updated_at", sla: "1m" },
    // A scheduled job that writes its row in freshness_log. The clock starts at a missed run.
    inventory: {
      label: "Warehouse stock",
      owner: "logistics",
      sla: { cron: "*/5 * * * *", warnAfter: "30m", staleAfter: "90m" },
    },
    // A daily mart with a date column. Yesterday's row is up to 48 hours old by tonight.
    finance: {
      label: "Daily ledger",
      owner: "finance-data",
      table: "finance_daily",
      column: "day",
      sla: { warnAfter: "49h", staleAfter: "72h" },
    },
  },
  dashboards: { sales: ["orders", "inventory", "finance"] },
  // This and the monitor's times are far below the defaults, so that nobody has to wait.
  cacheTtl: "1s",
});

/** The latest alerts, newest first. An app would use slack(), email() or webhook() instead. */
export let alerts: Alert[] = [];

export const monitor = createMonitor(freshness, {
  every: "1s",
  confirmAfter: "3s",
  notify: (alert) => {
    alerts = [alert, ...alerts].slice(0, 20);
  },
});
