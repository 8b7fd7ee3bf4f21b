import { expect, test } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { HOUR, iso, NOW, open, pass, withFakeTime } from "./harness.js";

withFakeTime();

const verdictOf = (source, options = {}) =>
  open({ snapshot: fakeSnapshot({ a: source }), ...options }).summary().verdicts[0];
const wordsOf = (options) => open(options).client.getPage().words;

test.each([
  [
    { groups: { us: "4m", eu: "5h", apac: "150m" } },
    ["Nothing has come from eu for 5 hours and apac for 2 hours."],
  ],
  [
    { groups: { us: "4m", eu: null } },
    ["A part of this source has no records.", "Data is missing for eu."],
  ],
  [
    { status: "stale", upstream: { id: "p", label: "Payments" } },
    ["Built from Payments, which was late."],
  ],
  [
    { upstream: "p", problem: { reason: "upstream-unknown", meaning: "Not known." } },
    ["Not known.", "Built from p."],
  ],
  [{ groups: { eu: "5h" }, isThin: true }, ["Too few records have come from eu for 5 hours."]],
  [{ groups: { eu: "5h" }, upstream: "p" }, ["Built from p, which was late."]],
  [{ groups: { eu: "150m" }, status: "unknown" }, ["The database could not be reached."]],
  [{ warnAt: null, staleAt: null }, ["No limit is set for this data."]],
])("names the cause of %j", (source, causes) => {
  expect(verdictOf(source).causes).toEqual(causes);
});

test("says that a list of late groups may be cut short", () => {
  const groups = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`g${i}`, "5h"]));
  expect(verdictOf({ groups }).causes[0]).toMatch(/g2, 7 more and possibly others for 5 hours\.$/);
});

test.each([
  [{ a: "first-load", b: "fresh" }, "first-load", "a: Waiting for first load"],
  [{ a: { status: "paused", age: "3d" } }, "paused", "Paused · Updated 3 days ago"],
  [{ a: "paused", b: "warning" }, "warning", "b: Late · Updated 2 hours ago"],
  [{ a: "fresh", b: { age: "23h", sla: "26h" } }, "fresh", "Up to date"],
  [{ a: "fresh", b: { age: "90d", sla: "none" } }, "fresh", "Updated 4 minutes ago"],
  [{ a: "stale", b: "stale", c: "fresh" }, "stale", "a: Stale · Updated 6 hours ago"],
  [{ a: "stale", b: "stale", c: "stale" }, "stale", "Stale · Updated 6 hours ago"],
  [{ a: "stale", b: { age: "9h", upstream: "a" } }, "stale", "a: Stale · Updated 6 hours ago"],
  [{ a: "unknown", b: "fresh" }, "unknown", "a: Freshness unknown"],
  [{ a: "unknown", b: "unknown" }, "unknown", "Freshness unknown"],
  [
    { a: "warning", b: { age: "1m", staleAt: iso(NOW - HOUR), upstream: "a" } },
    "stale",
    "b: Stale · Held up by a",
  ],
  [
    { a: { age: "1h" }, b: { failed: "1m" } },
    "fresh",
    "b: Updated 4 minutes ago · The last sync failed",
  ],
])("%j is %s", (sources, state, text) => {
  expect(open({ snapshot: fakeSnapshot(sources) }).summary().label).toMatchObject({ state, text });
});

test.each([
  ["https://status.example/a?b", true],
  ["/settings", true],
  ["javascript:alert(1)", false],
  [" javascript:alert(1)", false],
  ["data:text/html,x", false],
  ["//other.example", false],
  ["/\\other.example", false],
  ["/\t/other.example", false],
])("a notice's link to %j is kept: %s", (url, isKept) => {
  expect(verdictOf({ notice: { text: "x", url } }).source.notice.url).toBe(isKept ? url : null);
});

test("a notice ends on the reader's clock", async () => {
  const { summary } = open({
    snapshot: fakeSnapshot({ a: { notice: { text: "x", until: iso(NOW + HOUR) } } }),
  });
  expect(summary().sources[0].notice.text).toBe("x");
  await pass(HOUR);
  expect(summary().sources[0].notice).toBeNull();
});

test("picks a language's plural form, and writes the count as it does", () => {
  const more = {
    one: "one",
    two: "two",
    few: "few {count}",
    many: "many {count}",
    other: "{count}",
  };
  const { say } = wordsOf({ locale: "ar-EG", messages: { more } });
  expect([1, 2, 3, 11, 100].map((count) => say("more", count))).toEqual([
    "one",
    "two",
    "few ٣",
    "many ١١",
    "١٠٠",
  ]);
});

test("a function is given a count as plain digits", () => {
  expect(wordsOf({ messages: { more: (count) => `+${count}` } }).say("more", 1200)).toBe("+1200");
});

test.each([42, {}, (count) => count.no.such])(
  "a message that cannot be used is English, case %#",
  (more) => {
    expect(wordsOf({ messages: { more } }).say("more", 2)).toBe("2 more");
  },
);

test("exact times use a translation's word for an age, if it has none of their own", () => {
  const options = {
    exact: true,
    locale: "de",
    timeZone: "UTC",
    messages: { updated: "Stand: {age}" },
  };
  expect(verdictOf("fresh", options).label.text).toBe("Stand: 15.06.2026, 11:56:00 UTC");
});

test("several fresh sources are printed with the exact time of the oldest", () => {
  const snapshot = fakeSnapshot({ a: "fresh", b: { age: "1h" } });
  expect(open({ snapshot, timeZone: "UTC" }).summary().label.exactText).toBe(
    "Updated 15 Jun 2026, 11:00:00 UTC",
  );
});

test.each([
  [{ a: { synced: "4m" } }, "Al 4 minuti fa"],
  [{ a: { asOfMonth: "2026-06", sla: "60d" } }, "giugno 2026"],
  [{ a: "fresh", b: { age: "1h" } }, "Al 60 minuti fa"],
  [{ a: "stale" }, "Vecchio: Al 6 ore fa"],
  [{ a: { status: "stale", upstream: "p" } }, "Vecchio: Al 6 ore fa"],
])("an app's own `updated` stands for its other forms, in %j", (sources, text) => {
  const messages = { updated: "Al {age}", stale: "Vecchio: {text}" };
  const { summary } = open({ snapshot: fakeSnapshot(sources), locale: "it", messages });
  expect(summary().label.compactText).toBe(text);
});
