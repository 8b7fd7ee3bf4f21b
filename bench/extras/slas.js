import { createFreshness } from "../../dist/server/index.js";
import { timed } from "../measure.js";
import { atSizes, numbered } from "./sizes.js";

const timeZone = "Europe/Berlin";
const SLAS = {
  "a plain limit": "2h",
  "a cron": { cron: "0 6 * * 1-5", timeZone, warnAfter: "2h" },
  "business hours": { timeZone, warnAfter: "20h", businessHours: { from: "09:00", to: "17:00" } },
};

export async function* measure() {
  for (const [name, sla] of Object.entries(SLAS)) {
    yield atSizes(`start-up and first \`load\` under ${name}`, [500, 5000], "sources", (count) => {
      const sources = numbered("t", count, (at) => ({ sla, read: () => Date.now() - at * 61_000 }));
      return timed(() => createFreshness({ sources }).load());
    });
  }
}
