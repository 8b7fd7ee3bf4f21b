import { beforeEach, describe, expect, test } from "vitest";
import { createInstance } from "../../../packages/server/host.js";
import { HOUR, instance, iso, MINUTE, T0 } from "../support.js";
import { app, engines } from "./support.js";

const OUTAGE = { text: "Provider outage." };

test("a notice needs a store", async () => {
  const { freshness } = instance({ sources: { a: { sla: "1h", read: () => T0 } } });
  await expect(freshness.setNotice("a", OUTAGE)).rejects.toThrow("store: is missing; notices");
});

describe.each(Object.keys(engines))("a notice in a %s store", (engine) => {
  let store, sql, clock, newest, owner;
  const read = ({ tenant }) => newest[tenant] ?? clock.now;
  const sources = {
    a: { sla: "1h", read: () => read({ tenant: "shared" }) },
    syncs: { sla: "1h", perTenant: true, read },
  };
  const start = (options = {}) => app({ store, sources, ...options }, clock);
  const shown = async (one = owner, tenant?) => {
    const scope = tenant ? { sources: "syncs", tenant } : { sources: "a" };
    return (await one.freshness.load(scope)).sources[0].notice?.text;
  };
  const isMuting = (id, tenant: string | null = null) =>
    owner.store.notices.of({ source: owner.runtime.sources.get(id), tenant }, clock.now)?.isMuting;

  beforeEach(async () => {
    clock = { now: T0 };
    newest = {};
    ({ store, sql } = await engines[engine]());
    owner = start();
    await owner.freshness.setup();
  });

  test("is set without reading all the others again", async () => {
    let rowsRead = 0;
    async function query(text, limits) {
      const rows = await store.query(text, limits);
      rowsRead += rows.length;
      return rows;
    }
    const one = start({ store: { ...store, query } });
    async function rowsReadToSet(tenant) {
      const before = rowsRead;
      await one.freshness.setNotice("syncs", { text: tenant }, { tenant });
      return rowsRead - before;
    }
    const counts = [];
    for (let at = 0; at < 20; at++) counts.push(await rowsReadToSet(`t${at}`));
    expect(counts.at(-1)).toBe(counts[2]);
    expect([await shown(one, "t0"), await shown(one, "t19")]).toEqual(["t0", "t19"]);
  });

  test("reaches a cold replica at once and a warm one in 15 seconds, as it was written", async () => {
    const warm = start();
    await shown(warm);
    const notice = { text: `<b>It's "down"</b>\\ \0 注文`, url: "/status", until: iso(T0 + HOUR) };
    await owner.freshness.setNotice("a", notice);
    expect(await start().only("a")).toMatchObject({ status: "fresh", notice });
    clock.now += 15_000;
    expect(await shown(warm)).toBe(notice.text);

    await warm.freshness.setNotice("a", null);
    clock.now += 15_000;
    expect([await shown(warm), await shown()]).toEqual([undefined, undefined]);
  });

  test("costs a warm load no statement, and leaves an unchanged source the same object", async () => {
    const page = start({ cacheTtl: "1h" });
    await owner.freshness.setNotice("a", OUTAGE);
    const first = await page.only("a");
    store.statements.length = 0;
    clock.now += 14_000;
    await page.only("a");
    expect(store.statements).toEqual([]);
    await owner.freshness.setNotice("syncs", OUTAGE, { allTenants: true });
    clock.now += 1000;
    expect(await page.only("a")).toBe(first);
  });

  test("ends at its until, even while the store is down", async () => {
    await owner.freshness.setNotice("a", { ...OUTAGE, until: T0 + HOUR });
    store.failure = () => Promise.reject(new Error("down"));
    clock.now = T0 + HOUR - 1;
    expect(await shown()).toBe(OUTAGE.text);
    clock.now += 1;
    expect(await shown()).toBeUndefined();
    await expect(owner.freshness.setNotice("a", OUTAGE)).rejects.toThrow('setNotice("a") failed');
  });

  test.each([undefined, T0 + 9 * HOUR])(
    "ends with a recovery, with no monitor (until: %s)",
    async (until) => {
      newest.shared = T0 - 5 * HOUR;
      await start().freshness.setNotice("a", { ...OUTAGE, until });
      clock.now += MINUTE;
      expect(await shown()).toBe(OUTAGE.text);
      clock.now += MINUTE;
      newest = {};
      expect(await shown()).toBeUndefined();
      clock.now += 2 * HOUR;
      expect(await shown(start())).toBeUndefined();
    },
  );

  test("lasts while a monitor holds its incident open", async () => {
    await owner.saveIncidents([{ source: "a", sinceMs: T0 - HOUR }]);
    await owner.freshness.setNotice("a", OUTAGE);
    clock.now += MINUTE;
    expect(await shown()).toBe(OUTAGE.text);
    await owner.saveIncidents([{ source: "a", sinceMs: T0 - HOUR, endedAtMs: clock.now }]);
    await owner.store.notices.endRecovered();
    expect(await shown()).toBeUndefined();
  });

  test("that was set while all was well stays", async () => {
    await owner.freshness.setNotice("a", OUTAGE);
    clock.now += HOUR;
    expect(await shown()).toBe(OUTAGE.text);
  });

  test("of maintenance shows ahead, outlasts a recovery, and mutes only in its time", async () => {
    newest.shared = T0 - 5 * HOUR;
    const planned = { ...OUTAGE, from: T0 + HOUR, until: T0 + 2 * HOUR, mute: true };
    await owner.freshness.setNotice("a", planned);
    newest = {};
    const states = [];
    for (const minute of [59, 60, 119, 120]) {
      clock.now = T0 + minute * MINUTE;
      states.push([await shown(), isMuting("a")]);
    }
    const { text } = OUTAGE;
    expect(states).toEqual([
      [text, false],
      [text, true],
      [text, true],
      [undefined, undefined],
    ]);
  });

  test("for one tenant reaches no other, and comes before the one for all", async () => {
    await owner.freshness.setNotice("syncs", { text: "Yours.", tenant: "acme" });
    const page = start();
    const seen = () => Promise.all(["acme", "ACME", "acme "].map((tenant) => shown(page, tenant)));
    expect(await seen()).toEqual(["Yours.", undefined, undefined]);
    const forAll = { text: "All.", allTenants: true, until: T0 + HOUR, mute: true };
    await owner.freshness.setNotice("syncs", forAll);
    clock.now += MINUTE;
    expect(await seen()).toEqual(["Yours.", "All.", "All."]);
    expect(isMuting("syncs", "acme")).toBe(true);
    const listed = owner.store.notices.list(clock.now).map(({ tenant }) => tenant);
    expect(new Set(listed)).toEqual(new Set(["acme", null]));
  });

  test("ends with its own tenant's recovery, and one for all with the last", async () => {
    newest = { acme: T0 - 5 * HOUR, globex: T0 - 5 * HOUR };
    await shown(owner, "globex");
    await owner.freshness.setNotice("syncs", { text: "Yours.", tenant: "acme" });
    await owner.freshness.setNotice("syncs", { text: "All.", allTenants: true });
    clock.now += MINUTE;
    delete newest.acme;
    expect(await shown(owner, "acme")).toBe("All.");
    newest = {};
    expect(await shown(owner, "globex")).toBeUndefined();
  });

  test("outlasts an edit, and does not reach another app", async () => {
    await owner.freshness.setNotice("a", OUTAGE);
    const edited = { a: { ...sources.a, timeZone: "Asia/Tokyo" } };
    const others = [start({ name: "blog" }), start({ sources: edited })];
    expect(await Promise.all(others.map((other) => shown(other)))).toEqual([
      undefined,
      OUTAGE.text,
    ]);
  });

  test("is shown by an instance that only reads, and leaves no trace", async () => {
    await owner.freshness.setNotice("a", OUTAGE);
    const dump = () =>
      Promise.all(
        ["apps", "readings", "history"].map((name) => sql(`SELECT * FROM freshness_${name}`)),
      );
    const before = await dump();
    clock.now += HOUR;
    const freshness = createInstance(
      { name: "shop", store, sources, now: () => clock.now, wait: "30s" },
      "read-only",
    );
    expect(await shown({ freshness })).toBe(OUTAGE.text);
    expect(await dump()).toEqual(before);
  });
});
