import { expect, test } from "vitest";
import { memory, MINUTE, T0 } from "../server/support.js";
import { world } from "./support.js";

/** A whole load of 5 rows at the start, and one of a single row after 50 minutes. */
async function thinLoadAt(minute: number) {
  const { db, database } = memory("CREATE TABLE stock (at INTEGER)");
  for (const atMs of [T0, T0, T0, T0, T0, T0 + 50 * MINUTE]) {
    db.exec(`INSERT INTO stock VALUES (${atMs})`);
  }
  const sources = { stock: { sla: "1h", column: "at", minRows: 5 } };
  const { at, freshness, alerts } = world(sources, { database }).boot();
  await at(minute);
  return { source: (await freshness.load()).sources[0], text: alerts[0]?.text ?? "" };
}

test.each([
  ["while the whole load is in time", 55, "fresh", undefined],
  ["once only the thin load is in time", 70, "warning", true],
  ["once the thin load is late too", 120, "stale", undefined],
])("a thin load as the cause, %s", async (_, minute, status, isThin) => {
  const { source, text } = await thinLoadAt(minute);
  expect([source.status, source.isThin]).toEqual([status, isThin]);
  expect(text.includes("Rows are arriving, but fewer than minRows.")).toBe(Boolean(isThin));
});
