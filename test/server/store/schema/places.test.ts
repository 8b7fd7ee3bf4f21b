import { createClient } from "@clickhouse/client";
import { expect, test } from "vitest";
import { clickhouse } from "../../../../packages/databases/clickhouse/index.js";
import { fingerprint } from "../../../../packages/server/fingerprint.js";
import { createLocator } from "../../../../packages/server/store/schema/places.js";

test.each([false, true])("a ClickHouse is at version 2's place, with billed %s", async (billed) => {
  const rows = [["its id", "shop", "default", "[]"]];
  const database = {
    ...clickhouse(createClient({ url: "https://a.example" }), { billed }),
    query: async (sql) => (sql.startsWith("SELECT serverUUID()") ? rows : [[1]]),
  };
  const { place } = await createLocator(60_000)({ origin: { database } });
  expect(place).toBe(fingerprint(JSON.stringify(rows)));
});
