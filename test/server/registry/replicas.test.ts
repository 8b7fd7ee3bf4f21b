import { expect, test } from "vitest";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../support.js";

/** A primary and two replicas, each with one order and one heartbeat, of these ages. */
function copies(ages, sources = { orders: { column: "at" } }) {
  const [primary, ...replicas] = [[0, 0], ...ages].map(([order, beat = 0]) =>
    memory(`CREATE TABLE orders AS SELECT ${T0 - order} AS at;
      CREATE TABLE beat AS SELECT ${T0 - beat} AS at`),
  );
  const made = instance({
    database: primary.database,
    replicas: replicas.map(({ database }) => database),
    defaults: { sla: "1h" },
    sources,
  });
  return { ...made, primary, replicas };
}

test.each([[[[0], [9 * HOUR]]], [[[9 * HOUR], [0]]]])("the oldest of %j decides", async (ages) => {
  const { only, primary } = copies(ages);
  expect(await only("orders")).toMatchObject({ status: "stale", asOf: iso(T0 - 9 * HOUR) });
  expect(primary.database.statements).toEqual([]);
});

test.each([
  ["DROP TABLE orders", "not-found"],
  ["DELETE FROM orders", "no-rows"],
])("after %s on one replica, the source is unknown", async (sql, reason) => {
  const { only, replicas, errors } = copies([[0], [0]]);
  replicas[1].db.exec(sql);
  expect(await only("orders")).toMatchObject({ status: "unknown", problem: { reason } });
  expect(errors).toMatchObject([{ reason }]);
});

test("the revision changes as each replica gets a load", async () => {
  const { only, replicas, clock } = copies([[MINUTE], [MINUTE]]);
  const revisions = new Set([(await only("orders")).revision]);
  for (const { db } of replicas) {
    db.exec(`INSERT INTO orders VALUES (${T0})`);
    clock.now += MINUTE;
    revisions.add((await only("orders")).revision);
  }
  expect(revisions.size).toBe(3);
});

test.each([
  [MINUTE, "fresh"],
  [9 * HOUR, "stale"],
])("a quiet table whose heartbeat on one replica is %i ms old is %s", async (beatMs, status) => {
  const sources = {
    beat: { column: "at" },
    orders: { column: "at", syncedBy: "beat", quietFor: "7d" },
  };
  const { only } = copies([[72 * HOUR], [72 * HOUR, beatMs]], sources);
  expect(await only("orders")).toMatchObject({ status, syncedAt: iso(T0 - beatMs) });
});

test.each([
  ["only the replica was behind", "unknown", true],
  ["the stream had stopped", "stale", false],
])("where at a mart's build %s, the mart is %s", async (_, status, wasPaused) => {
  const sources = {
    orders: { column: "at" },
    mart: { table: "beat", column: "at", sla: "26h", dependsOn: "orders" },
  };
  const { freshness, only, replicas, clock } = copies([[0]], sources);
  await freshness.load();
  clock.now += 3 * HOUR;
  expect((await only("orders")).status).toBe("stale");

  replicas[0].db.exec(`UPDATE beat SET at = ${T0 + 2 * HOUR}`);
  if (wasPaused) replicas[0].db.exec(`UPDATE orders SET at = ${clock.now}`);
  clock.now += 1000;
  expect(await only("mart")).toMatchObject({ status, upstream: { id: "orders" } });
});
