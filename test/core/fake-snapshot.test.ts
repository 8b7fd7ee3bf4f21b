import { expect, test } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";

const now = new Date("2026-06-15T12:00:00Z");

test.each(["fresh", "warning", "stale", "unknown"] as const)("fakes %s under any SLA", (status) => {
  expect(fakeSnapshot(status)).toMatchObject({ status, worst: "orders" });
  for (const sla of ["1m", "26h", { warnAfter: "1h", staleAfter: "9h" }]) {
    expect(fakeSnapshot({ a: { status, sla } }).status).toBe(status);
  }
});

test("derives the deadlines and status from an age", () => {
  expect(
    fakeSnapshot({ a: { age: "3h", sla: "1h", owner: "ops" } }, { now, dashboard: "d" }),
  ).toMatchObject({
    now: "2026-06-15T12:00:00.000Z",
    dashboard: "d",
    sources: [
      {
        status: "stale",
        owner: "ops",
        asOf: "2026-06-15T09:00:00.000Z",
        warnAt: "2026-06-15T10:00:00.000Z",
        staleAt: "2026-06-15T10:30:00.000Z",
      },
    ],
  });
});

test("gives a time in any zone in UTC, as the server does", () => {
  expect(fakeSnapshot({ a: { asOf: "2026-06-15T13:00:00+02:00" } }, { now }).sources[0].asOf).toBe(
    "2026-06-15T11:00:00.000Z",
  );
});

test.each([
  ["late", '"late" is not a status'],
  [{ age: "5x" }, 'cannot read age "5x"'],
  [{ status: "fresh", age: "9h" }, "make it stale, not fresh"],
])("refuses %j", (source, message) => {
  expect(() => fakeSnapshot({ a: source })).toThrow(message);
});

test("fakes a tenant's snapshot, which names no owner", () => {
  expect(fakeSnapshot({ a: { owner: "ops", revision: "r1" } }, { tenant: 7 })).toMatchObject({
    tenant: "7",
    sources: [{ owner: null, revision: "r1" }],
  });
});

test("a source with groups is as old as its oldest, and unknown if one is missing", () => {
  const [late, missing] = fakeSnapshot(
    { late: { groups: { us: "4m", eu: "5h" } }, missing: { groups: { us: "4m", eu: null } } },
    { now },
  ).sources;
  expect(late).toMatchObject({
    status: "stale",
    asOf: "2026-06-15T07:00:00.000Z",
    groups: {
      count: 2,
      oldest: [{ key: "eu", warnAt: "2026-06-15T09:00:00.000Z" }, { key: "us" }],
    },
  });
  expect(missing).toMatchObject({ status: "unknown", problem: { reason: "missing-group" } });
});

test.each(["first-load", "paused"] as const)("fakes %s, with no deadlines", (reason) => {
  expect(fakeSnapshot(reason).sources).toMatchObject([
    { status: "unknown", problem: { reason }, warnAt: null, staleAt: null },
  ]);
});

test("completes a notice and an upstream source that are given as text", () => {
  expect(fakeSnapshot({ a: { notice: "Back soon", upstream: "b" } }).sources[0]).toMatchObject({
    notice: { text: "Back soon", url: null, from: null, until: null },
    upstream: { id: "b", label: "b" },
  });
});
