import { figure } from "../results.js";

const PARTS = ["engines", "slas", "dbt", "store", "status-page"];

/** What has no peer, at a usual size and at ten times that. */
export async function run(server) {
  const rows = [];
  for (const part of process.env.PART?.split(",") ?? PARTS) {
    const { measure } = await import(`../extras/${part}.js`);
    for await (const [work, sizes, unit, ms] of measure(server)) {
      const [usual, tenfold] = sizes.map(
        (size, at) => `${figure(size, unit)}: ${figure(ms[at], "ms")}`,
      );
      rows.push({ work, usual, tenfold, "time grows by": figure(ms[1] / ms[0]) });
    }
  }
  return rows;
}
