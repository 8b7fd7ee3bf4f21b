import { exactLengthText } from "../../core/shared.js";
import type { Sla } from "./sla.js";

/** "2 hours", "4 business hours", "30 minutes after a load is due" or "none". */
export function limitText({ limits, cron, hasBusinessHours }: Sla): string {
  if (!limits) return "none";
  return (
    exactLengthText(limits.warnAfterMs, hasBusinessHours) + (cron ? " after a load is due" : "")
  );
}
