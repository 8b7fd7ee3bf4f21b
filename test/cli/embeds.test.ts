import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { badgeSvg } from "../../packages/cli/serve/badge-svg.js";
import { rollUp } from "../../packages/core/index.js";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { shop } from "./support.js";

const [READ, WRITE] = ["read-0123456789abcdef", "write-0123456789abcdef"];
const TOKENS = `serve: { readToken: ${READ}, writeToken: ${WRITE} }`;

describe("the badge and the embed", () => {
  test("state the absolute time, in the zone asked for, and the dashboard's own verdict", async () => {
    const space = shop();
    space.sql("UPDATE old SET updated_at = '2020-06-15T12:00:00Z'");
    const { get } = await space.serve();
    const text = async (path) => (await get(path)).text();
    expect(await text("/sources/old/badge.svg")).toMatch(
      /old: stale since 15 Jun 2020 15:00 UTC, data from 15 Jun 2020 12:00 UTC · checked \d+ \w+ \d{4}/,
    );
    expect(await text("/sources/old/badge.svg?timeZone=Europe/Berlin")).toContain("14:00 CEST");
    expect(await text("/sources/orders/badge.svg")).toContain("orders: fresh");
    expect(await text("/dashboards/ops/badge.svg")).toContain("ops: stale");
    expect((await get("/sources/old/badge.svg?timeZone=Mars")).status).toBe(400);
  });

  test.each(["badge.svg", "embed"])(
    "show an id that is not configured as unknown text in %s",
    async (form) => {
      const { get } = await shop().serve();
      const body = await (
        await get(`/dashboards/${encodeURIComponent('"><b id=x>')}/${form}?a="><b>`)
      ).text();
      expect(body).toContain("unknown");
      expect(body).not.toMatch(/<b[ >]/);
    },
  );
});

/** The words of the groups that an image displays some time after it was opened. */
function wordsAfter(svg: string, afterMs: number) {
  return svg
    .split('<g role="img"')
    .slice(1)
    .filter((group) => {
      const steps = [...group.matchAll(/fk-(show|hide) 0s (\d+)ms/g)];
      const last = steps.findLast(([, , delayMs]) => Number(delayMs) <= afterMs);
      return last ? last[1] === "show" : !group.startsWith(' visibility="hidden"');
    })
    .map((group) => /<title>x: (\w+)/.exec(group)?.[1]);
}

test("an image that stays open says what the roll-up would, at any later moment", () => {
  const source = fc.record({
    age: fc.integer({ min: 1, max: 200 }).map((minutes) => `${minutes}m`),
    sla: fc.constantFrom("1h", "2h", { warnAfter: "1h", staleAfter: null }, { staleAfter: "3h" }),
    problem: fc.constantFrom(null, null, null, { reason: "timeout", meaning: "" }),
  });
  const sources = fc.array(source, { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(sources, fc.nat(240), fc.nat(1), (fakes, minutes, extraMs) => {
      const snapshot = fakeSnapshot(Object.fromEntries(fakes.entries()));
      const afterMs = minutes * 60_000 + extraMs;
      const { status } = rollUp(snapshot.sources, Date.parse(snapshot.now) + afterMs);
      expect(wordsAfter(badgeSvg("x", snapshot, "UTC"), afterMs)).toEqual([
        status === "warning" ? "late" : status,
      ]);
    }),
    { seed: 6, numRuns: 300 },
  );
});

test("an image is fresh until the first of its sources' limits, which need not be the oldest's", () => {
  const fakes = { a: { age: "3h", sla: "1d" }, b: { age: "10m", sla: "1h" } };
  const svg = badgeSvg("x", fakeSnapshot(fakes, { now: new Date("2026-06-15T13:15:00Z") }), "UTC");
  expect([...svg.matchAll(/<title>x: (.*?),/g)].map(([, verdict]) => verdict)).toEqual([
    "fresh until 15 Jun 2026 14:05 UTC",
    "late since 15 Jun 2026 14:05 UTC",
    "stale since 15 Jun 2026 14:35 UTC",
  ]);
});

test("an image is never green, since it may be seen first after its deadline", () => {
  const svg = badgeSvg("x", fakeSnapshot({ a: { age: "10m", sla: "1h" } }), "UTC");
  const fills = [...svg.matchAll(/fill="#(\w\w)(\w\w)(\w\w)"/g)];
  expect(fills.length).toBeGreaterThan(0);
  expect(fills.filter(([, red, green, blue]) => green > red && green > blue)).toEqual([]);
});

test("an image of a paused source says so, and turns late with the source beside it", () => {
  const svg = badgeSvg("x", fakeSnapshot({ a: "paused", b: { age: "119m" } }), "UTC");
  expect([0, 61_000].flatMap((afterMs) => wordsAfter(svg, afterMs))).toEqual(["paused", "late"]);
});

test.each([
  ["embed", "text/html"],
  ["badge.svg", "image/svg"],
])(
  "%s draws a bad token or zone as a sentence, with the status of the error",
  async (form, type) => {
    const { get } = await shop(TOKENS).serve();
    for (const [query, status, words] of [
      ["token=wrong", 401, "copy it from the status page"],
      [`token=${READ}&timeZone=<b>Mars`, 400, "is not a zone; try Europe/Berlin"],
    ]) {
      const response = await get(`/sources/orders/${form}?${query}`);
      const body = await response.text();
      expect([response.status, response.headers.get("content-type"), body]).toEqual([
        status,
        expect.stringContaining(type),
        expect.stringContaining(words),
      ]);
      expect(body).not.toMatch(/<b>|"error"/);
    }
  },
);

test("an embed without scripts shows a notice as text, with its end", async () => {
  const { get } = await shop(TOKENS).serve();
  await get("/api/freshness/v1/datasets/orders/notice", {
    method: "PUT",
    headers: { authorization: `Bearer ${WRITE}` },
    body: JSON.stringify({ text: "<b>Back soon.", until: "2099-06-15T15:00:00Z" }),
  });
  const body = await (await get(`/sources/orders/embed?token=${READ}`)).text();
  expect(body.split("<noscript>")[1]).toContain(
    "orders: &#60;b&#62;Back soon. Until 15 Jun 2099 15:00 UTC.",
  );
  expect(body).not.toContain(READ);
});
