import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { webhook } from "../../packages/monitor/index.js";
import { MINUTE, T0 } from "../server/support.js";
import { incidentsOf, newStore } from "./stores.js";
import { mailbox, receiver, world } from "./support.js";

/** `acme` is loaded all the time, and no other tenant is. */
function withTenants(options = {}) {
  const read = ({ tenant }) => (tenant === "acme" ? app.clock.now : T0);
  const app = world(
    { charges: { sla: "1h", perTenant: true, read }, rates: { sla: "2h" } },
    options,
  );
  return app;
}
const names = (count) => Array.from({ length: count }, (_, at) => `t${at}`);

test("a monitor of a per-tenant source needs tenants", () => {
  expect(() => withTenants().boot()).toThrow('tenants: is missing, and "charges" is per tenant');
});

test("an alert names the tenant, and its incident ends when it leaves the list", async () => {
  let tenants = ["acme", "a&b\n"];
  const { at, alerts, freshness } = withTenants({ store: await newStore("sqlite") }).boot({
    tenants: async () => tenants,
    statusUrl: "https://example.com/",
  });
  await at(61);
  tenants = ["acme"];
  for (const minute of [70, 80]) await at(minute);
  expect(alerts.map(({ title }) => title)).toEqual([
    'charges for tenant "a&b\\n" is late',
    'charges for tenant "a&b\\n" is no longer watched after 10 minutes',
  ]);
  expect(alerts[0].incidents[0].url).toBe("https://example.com/?source=charges&tenant=a%26b%0A");
  expect(await incidentsOf(freshness)).toMatchObject([{ tenant: "a&b\n", isRemoved: true }]);
});

test("a list that lacks a tenant for a moment, or in one instance, ends no incident", async () => {
  const { boot } = withTenants({ store: await newStore("sqlite") });
  const notify = mailbox("one");
  const [old, next] = [boot({ tenants: [], notify }), boot({ tenants: [7], notify })];
  for (let now = 61; now < 85; now++) for (const one of [next, old]) await one.at(now);
  expect(notify.told()).toEqual(["opened charges/7 at 61"]);
});

test("a late tenant that comes back after days has a new incident, with new ids", async () => {
  let tenants = [7];
  const { at, alerts, freshness } = withTenants({ store: await newStore("sqlite") }).boot({
    tenants: () => tenants,
    mute: "rates",
  });
  await at(100);
  tenants = [];
  for (const minute of [110, 120, 5000]) await at(minute);
  tenants = [7];
  await at(5001);
  expect(alerts.map(({ kind }) => kind)).toEqual(["opened", "resolved", "opened"]);
  expect(alerts[2].id).not.toBe(alerts[0].id);
  expect((await incidentsOf(freshness)).filter(({ tenant }) => tenant)).toHaveLength(2);
});

test.each([
  ["late", T0, 61],
  ["unknown", null, 66],
])(
  "a monitor with no notifier and a shorter list leaves a %s tenant to the app",
  async (_, asOf, minute) => {
    const charges = { sla: "1h", perTenant: true, read: () => asOf };
    const { boot } = world({ charges }, { store: await newStore("sqlite") });
    const [app, page] = [boot({ tenants: [7] }), boot({ tenants: [], notify: undefined })];
    for (let now = 61; now < 75; now++) for (const one of [app, page]) await one.at(now);
    expect(app.told()).toEqual([`opened charges/7 at ${minute}`]);
  },
);

test.each([
  ["throws", () => Promise.reject(new Error("down"))],
  ["hangs", () => new Promise(() => {})],
  ["is no list", () => undefined],
  ["holds rows and no ids", () => [{ id: 7 }]],
])("a list that %s ends no incident, also after a restart", async (_, broken) => {
  const { boot } = withTenants({ store: await newStore("sqlite"), timeout: "300ms" });
  let list = () => [7];
  const first = boot({ tenants: () => list() });
  await first.at(61);
  list = broken;
  await first.through(62, 63);
  const second = boot({ tenants: broken });
  await second.at(64);
  expect([...first.told(), ...second.told()]).toEqual(["opened charges/7 at 61"]);
  expect(first.errors).toMatchObject([{ message: expect.stringMatching(/^tenants: /) }]);
});

test("an incident goes on after a restart, though the list fails", async () => {
  const { boot } = withTenants({ store: await newStore("sqlite") });
  await boot({ tenants: [7] }).at(61);
  const { at, told } = boot({ tenants: () => Promise.reject(new Error("down")) });
  await at(91);
  expect(told()).toEqual(["escalated charges/7 at 91"]);
});

test("a list that hangs holds up no shared source", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { at, told } = withTenants().boot({ tenants: () => new Promise(() => {}) });
  const pass = at(121);
  await vi.advanceTimersByTimeAsync(1500);
  expect(told()).toEqual(["opened rates at 121"]);
  await vi.advanceTimersByTimeAsync(MINUTE);
  await pass;
});

test("what a pass writes to the store grows no faster than the tenants", async () => {
  const written = [];
  for (const count of [200, 2000]) {
    const store = await newStore("sqlite");
    const transact = vi.spyOn(store, "transact");
    const { at } = withTenants({ store }).boot({ tenants: names(count) });
    await at(61);
    const lengthOf = ({ mock }) => mock.calls.flatMap(([statements]) => statements).join().length;
    written.push(lengthOf(transact));
    // A stored state says who has heard of its incident, whatever its table is called.
    expect(transact.mock.calls.join()).toContain("heard");
    transact.mockClear();
    await at(62);
    expect(transact.mock.calls.join()).not.toContain("heard");
  }
  expect(written[1] / written[0]).toBeLessThan(10.5);
});

test("tenants that are late together are one message, whose size does not grow with them", async () => {
  const sizes = [];
  for (const count of [500, 5000]) {
    const { at, alerts } = withTenants().boot({ tenants: names(count) });
    await at(61);
    expect(alerts).toMatchObject([
      { title: `charges is late for ${count} tenants`, incidentCount: count },
    ]);
    expect(alerts[0].text).toContain(`"t9", and ${count - 10} more.`);
    sizes.push(JSON.stringify(alerts[0]).length);
  }
  expect(sizes[1] - sizes[0]).toBeLessThan(10);
});

describe("each of 300 tenants that stop", () => {
  const tenants = Array.from({ length: 300 }, () => randomUUID());

  test("is named in every alert and webhook, and in the text where there is no link", async () => {
    const { url, requests } = await receiver();
    const { at } = withTenants().boot({ tenants, notify: webhook(url), mute: "rates" });
    for (const minute of [61, 91, 2000]) await at(minute);
    expect(requests.map(({ json }) => json.kind)).toEqual(["opened", "escalated", "reminder"]);
    for (const { json, body } of requests) {
      expect(json.tenants).toEqual(tenants);
      expect(tenants.filter((tenant) => !json.text.includes(tenant))).toEqual([]);
      expect(body.length).toBeLessThan(100_000);
    }
  });

  test("is on the page that the alert links to", async () => {
    const { at, alerts } = withTenants().boot({ tenants, statusUrl: "https://example.com/" });
    await at(61);
    const link = "https://example.com/?source=charges&tenantShow=not-fresh";
    expect(alerts[0].url).toBe(link);
    expect(alerts[0].text.split(/\s/)).toContain(link);
    expect(alerts[0].text.length).toBeLessThan(1000);
  });
});
