import { expect, test } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { HOUR, iso, NOW, open, pass, withFakeTime } from "./harness.js";

withFakeTime();

const verdictOf = (source, options = {}) =>
  open({ snapshot: fakeSnapshot({ a: source }), ...options }).summary().verdicts[0];
const wordsOf = (options) => open(options).client.getPage().words;

test.each([
  [{ groups: { us: "4m", eu: "5h", apac: "150m" } }, ["Late for eu and apac."]],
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
  [{ warnAt: null, staleAt: null }, ["No limit is set for this data."]],
])("names the cause of %j", (source, causes) => {
  expect(verdictOf(source).causes).toEqual(causes);
});

test("says that a list of late groups may be cut short", () => {
  const groups = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`g${i}`, "5h"]));
  expect(verdictOf({ groups }).causes[0]).toMatch(/g9 and possibly others\.$/);
});

test.each([
  [{ a: "first-load", b: "fresh" }, "first-load", "Waiting for first load"],
  [{ a: { status: "paused", age: "3d" } }, "paused", "Paused · Updated 3 days ago"],
  [{ a: "paused", b: "warning" }, "warning", "Late · Updated 2 hours ago"],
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
