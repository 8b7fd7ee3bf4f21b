import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Cron } from "croner";
import shared from "../../cases/slas.json";
import { HOUR, instance, iso, MINUTE, T0 } from "../support.js";

function deadlines(sla, asOf) {
  const sources = { t: { sla, read: () => asOf } };
  return instance({ sources }, { now: Date.parse(asOf) }).only("t");
}

const refused = shared.cases.filter((each) => each.expect === "refused");

test.each(shared.cases.filter((each) => !refused.includes(each)))(
  "$name",
  async ({ sla, asOf, expect: expected }) => {
    expect(await deadlines(sla, asOf)).toMatchObject(expected);
  },
);

test.each(refused)("refuses what is ambiguous: $name", ({ sla, asOf }) => {
  expect(() => deadlines(sla, asOf)).toThrow(/could be/);
});

// From noon on Monday, 15 June 2026.
test.each([
  ["cron(0 6 ? * 2-6 *)", "16T06:00"],
  ["0 6 ? * 1 *", "21T06:00"],
  ["0 6 ? * 7,1 2026-2199", "20T06:00"],
  ["0 6 ? * 6L *", "26T06:00"],
  ["0 6 ? * 3#4 *", "23T06:00"],
  ["0/20 * * * ? *", "15T12:20"],
  ["0 0 6 ? * 2 *", "22T06:00"],
  ["0 0 6 ? * FRI#3", "19T06:00"],
  ["0 0 6 20 * ?", "20T06:00"],
  ["0 0 6 ? * 0", "21T06:00"],
  ["0 0 6 * * 2", "16T06:00"],
  ["0 6 ? * 2", "16T06:00"],
  ["0 6 * * fri-mon", "19T06:00"],
  ["0 6 * * 6-0", "20T06:00"],
  ["0 21-5/4 * * *", "15T21:00"],
  ["0 6 28-3 NOV-JUN *", "28T06:00"],
])("the next run of %s is on June %s", async (cron, run) => {
  const { dueAt } = await deadlines({ cron, warnAfter: "1h" }, "2026-06-15T12:00:00Z");
  expect(dueAt).toBe(`2026-06-${run}:00.000Z`);
});

test.each([
  ["0 0 6 ? * 2-6", "Quartz"],
  ["0 0 6 ? * */2", "Quartz"],
  ["0 0 6 * * 2 *", "Quartz"],
  ["0 6 ? * 0 *", "1 (Sunday) to 7"],
  ["H 6 * * *", "Jenkins"],
  ["rate(5 minutes)", "is an interval"],
  ["@every 1h", "is an interval"],
  ["CRON_TZ=Europe/Berlin 0 6 * * *", "timeZone"],
  ["0 6 * * * America/Los_Angeles", "timeZone"],
  ["0 30-2 * * *", "is not a cron pattern"],
])("says why it cannot use the cron %s", (cron, advice) => {
  expect(() => deadlines({ cron, warnAfter: "1h" }, iso(T0))).toThrow(advice);
});

test("names the run that is awaited, strictly after the newest record", async () => {
  const sla = { cron: "0 6 * * *", warnAfter: "1h" };
  expect((await deadlines(sla, "2026-06-15T06:00:00Z")).dueAt).toBe("2026-06-16T06:00:00.000Z");
  expect((await deadlines(sla, "2026-06-15T05:59:59.999Z")).dueAt).toBe("2026-06-15T06:00:00.000Z");
  expect((await deadlines("1h", "2026-06-15T06:00:00Z")).dueAt).toBeNull();
});

test("a night shift belongs to the day on which it starts", async () => {
  const sla = { warnAfter: "3h", businessHours: { days: ["Friday"], from: "22:00", to: "6:00" } };
  expect(await deadlines(sla, "2026-06-13T02:00:00Z")).toMatchObject({
    warnAt: "2026-06-13T05:00:00.000Z",
    staleAt: "2026-06-19T22:30:00.000Z",
    businessLimitMs: 3 * HOUR,
  });
});

test("works out deadlines once for a reading, however often it is loaded or seen again", async () => {
  const sla = { cron: "0 6 * * *", warnAfter: "1h" };
  const { only, clock } = instance({ sources: { t: { sla, read: () => T0 } } });
  const nextRun = vi.spyOn(Cron.prototype, "nextRun");
  for (let load = 0; load < 20; load++, clock.now += 10_000) await only("t");
  expect(nextRun).toHaveBeenCalledTimes(1);
  nextRun.mockRestore();
});

// The model walks minute by minute and knows only what the wall clock shows.
const CHANGES = {
  UTC: ["2026-02-28"],
  "America/New_York": ["2026-03-08", "2026-11-01"],
  "Europe/Berlin": ["2026-03-29", "2026-10-25"],
  "Australia/Lord_Howe": ["2026-04-04", "2026-10-03"],
  "America/Santiago": ["2026-04-05", "2026-09-06"],
  "Asia/Kathmandu": ["2026-12-31"],
};
const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const DAY = 24 * HOUR;
const offsets = new Map();

function wallAt(ms, timeZone) {
  // Clocks change on a half hour of UTC.
  const base = ms - (ms % (30 * MINUTE));
  const key = `${timeZone} ${base}`;
  if (!offsets.has(key)) {
    const wall = new Date(base).toLocaleString("sv-SE", { timeZone });
    offsets.set(key, Date.parse(`${wall.replace(" ", "T")}Z`) - base);
  }
  return ms + offsets.get(key);
}

/** Each minute from `start`, with the latest wall time reached: a repeated hour is not lived twice. */
function* minutes(start, timeZone) {
  let reached = 0;
  for (let at = start - 3 * HOUR; ; at += MINUTE) {
    const before = reached;
    reached = Math.max(reached, wallAt(at, timeZone));
    if (at >= start) yield { at, before, reached };
  }
}

function modelRun(after, { minute, days }, holidays, timeZone) {
  for (const { at, before, reached } of minutes(after + MINUTE, timeZone)) {
    for (let wall = before + MINUTE; wall <= reached; wall += MINUTE) {
      if (holidays.includes(reached - (reached % DAY))) break;
      if (wall % DAY === minute * MINUTE && days.includes(new Date(wall).getUTCDay())) return at;
    }
  }
}

function modelDeadline(start, limit, hours, timeZone) {
  let left = limit;
  for (const { at, reached } of minutes(start, timeZone)) {
    const minute = (reached % DAY) / MINUTE;
    const isOpen =
      !hours ||
      (minute >= hours.from &&
        minute < hours.to &&
        hours.days.includes(new Date(reached).getUTCDay()) &&
        !hours.holidays.includes(reached - (reached % DAY)));
    if (isOpen && left-- === 0) return at;
  }
}

test("agrees with a minute-by-minute model across zones and clock changes", async () => {
  const change = fc.constantFrom(
    ...Object.entries(CHANGES).flatMap(([zone, days]) =>
      days.map((day) => [zone, Date.parse(day)]),
    ),
  );
  const days = fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 4 });
  // Mostly in the small hours, where the clocks change.
  const timeOfDay = fc
    .oneof(fc.integer({ min: 0, max: 13 }), fc.integer({ min: 0, max: 95 }))
    .map((n) => n * 15);
  const scenario = fc.record({
    change,
    shift: fc.oneof(
      fc.integer({ min: -3000, max: 1500 }),
      fc.integer({ min: -12, max: 70 }).map((n) => n * 15),
    ),
    limit: fc.integer({ min: 1, max: 60 }).map((n) => n * 15),
    cron: fc.option(fc.record({ minute: timeOfDay, days, lag: fc.integer({ min: 0, max: 90 }) }), {
      freq: 2,
    }),
    hours: fc.option(
      fc.record({
        from: timeOfDay,
        length: fc.integer({ min: 4, max: 96 }),
        days,
        off: fc.subarray([-1, 0, 1, 2]),
      }),
      { freq: 3 },
    ),
  });
  const clockTime = (minute) =>
    `${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, "0")}`;

  await fc.assert(
    fc.asyncProperty(scenario, async ({ change: [timeZone, day], shift, limit, cron, hours }) => {
      const asOf = day + shift * MINUTE;
      const open = hours && {
        ...hours,
        to: Math.min(1440, hours.from + hours.length * 15),
        holidays: hours.off.map((offset) => day + offset * DAY),
      };
      const sla = {
        warnAfter: `${limit}m`,
        staleAfter: `${2 * limit}m`,
        timeZone,
        ...(cron && {
          cron: `${cron.minute % 60} ${Math.floor(cron.minute / 60)} * * ${cron.days.join(",")}`,
          lag: `${cron.lag}m`,
        }),
        ...(open && {
          businessHours: {
            days: open.days.map((index) => DAYS[index]),
            from: clockTime(open.from),
            to: clockTime(open.to),
            holidays: open.holidays.map((ms) => iso(ms).slice(0, 10)),
          },
        }),
      };
      const start = cron
        ? modelRun(asOf + cron.lag * MINUTE, cron, open?.holidays ?? [], timeZone)
        : asOf;
      expect(await deadlines(sla, iso(asOf))).toMatchObject({
        dueAt: cron && iso(start),
        warnAt: iso(modelDeadline(start, limit, open, timeZone)),
        staleAt: iso(modelDeadline(start, 2 * limit, open, timeZone)),
      });
    }),
    { seed: 7, numRuns: 200 },
  );
});
