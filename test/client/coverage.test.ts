import { expect, test } from "vitest";
import { coverage, dataThrough } from "../../packages/client/index.js";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { iso, NOW, open, pass, POLL, serve, withFakeTime } from "./harness.js";

withFakeTime();

const summaryOf = (sources) => open({ snapshot: fakeSnapshot(sources) }).summary();

test.each([
  [
    { a: { age: "1h" }, b: { age: "3h" }, c: { age: "9d", sla: "none" } },
    "2026-06-15T09:00:00.000Z",
  ],
  [{ a: "fresh", b: "unknown" }, null],
  [{ a: { asOf: "2026-06-16T00:00:00Z" } }, null],
  [{}, null],
])("the data of %j goes through %s", (sources, through) => {
  expect(dataThrough(summaryOf(sources))).toBe(through);
});

test.each([
  ["09:00", "10:00", "full"],
  ["09:30", "10:30", "full"],
  ["10:00", "11:00", "partial"],
  ["10:30", "11:30", "partial"],
  ["11:00", "12:00", "none"],
  ["11:00", "10:00", "unknown"],
  ["soon", "10:00", "unknown"],
])("with a newest record at 10:30, %s to %s is %s", (from, to, expected) => {
  const summary = summaryOf({ a: { asOf: "2026-06-15T10:30:00Z" }, b: "fresh" });
  expect(coverage(summary, `2026-06-15T${from}Z`, `2026-06-15T${to}Z`)).toBe(expected);
});

test.each([
  [null, ["full", "partial", "none"]],
  ["2026-06-13T23:59:00+09:00", ["full", "partial", "none"]],
  ["2026-06-14T00:00:00+09:00", ["full", "full", "none"]],
])("the days around a date in Tokyo, loaded at %s, are %j", (lastLoadedAt, expected) => {
  const summary = summaryOf({
    a: { asOf: "2026-06-12T15:00:00Z", asOfDay: "2026-06-13", lastLoadedAt },
  });
  const days = [12, 13, 14].map((day) => coverage(summary, `2026-06-${day}`, `2026-06-${day + 1}`));
  expect(days).toEqual(expected);
});

test("a day of 23 hours ends where the chart's next day starts", () => {
  const [start, end, next] = ["08T00:00-05:00", "09T00:00-04:00", "10T00:00-04:00"].map(
    (time) => `2026-03-${time}`,
  );
  const summary = summaryOf({ a: { asOf: start, asOfDay: "2026-03-08", lastLoadedAt: end } });
  expect([coverage(summary, start, end), coverage(summary, end, next)]).toEqual(["full", "none"]);
});

test("speaks of the page's data, not of the latest answer", async () => {
  const server = serve();
  const { asOf } = server.orders;
  const { summary } = open({ snapshot: server.snapshot(), fetcher: server.fetcher });
  server.orders = { asOf: iso(NOW) };
  await pass(POLL);
  expect([dataThrough(summary()), coverage(summary(), NOW - 1000, NOW)]).toEqual([asOf, "none"]);
});

test("quiet hours are complete up to the last sync", () => {
  const summary = summaryOf({ a: { age: "3d", synced: "90m" } });
  const hours = ["09", "10", "11"].map((hour) =>
    coverage(summary, `2026-06-15T${hour}:00Z`, `2026-06-15T${hour}:59Z`),
  );
  expect(hours).toEqual(["full", "partial", "none"]);
  expect(dataThrough(summary)).toBe("2026-06-15T10:30:00.000Z");
});

test("quiet days are complete up to the last sync, or to the end of `quietFor`", () => {
  const days = (quietFor) => {
    const summary = summaryOf({ a: { asOfDay: "2026-06-12", synced: "4m", quietFor } });
    return [12, 13, 15, 16].map((day) => coverage(summary, `2026-06-${day}`, `2026-06-${day + 1}`));
  };
  expect(days("7d")).toEqual(["full", "full", "partial", "none"]);
  expect(days("36h")).toEqual(["full", "partial", "none", "none"]);
});

test.each([
  [null, ["full", "partial", "partial", "none"]],
  ["2026-06-03T00:00:00Z", ["full", "full", "full", "none"]],
])("the periods around May in Tokyo, loaded at %s, are %j", (lastLoadedAt, expected) => {
  const summary = summaryOf({
    a: { asOf: "2026-04-30T15:00:00Z", asOfMonth: "2026-05", lastLoadedAt },
  });
  const periods = [
    ["2026-04-01", "2026-05-01"],
    ["2026-05-01", "2026-06-01"],
    ["2026-05-30", "2026-05-31"],
    ["2026-06-01", "2026-07-01"],
  ];
  expect(periods.map(([from, to]) => coverage(summary, from, to))).toEqual(expected);
});
