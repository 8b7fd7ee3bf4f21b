import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { parseComment } from "../../../packages/server/importers/comments/comment.js";
import { optionsIn } from "../../../packages/server/importers/dbt/meta.js";
import { checked } from "../../../packages/server/importers/written.js";
import { parseTimestamp } from "../../../packages/server/time/timestamp.js";
import { fromWall, isTimeZone, toOffsetIso } from "../../../packages/server/time/zone.js";
import { HOUR, instance, iso, memory, MINUTE } from "../support.js";

const DAY = 24 * HOUR;
const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const dayText = (ms) => iso(ms).slice(0, 10);

function judged(sla, asOf, now = asOf) {
  const sources = { t: { sla, read: () => asOf } };
  return instance({ sources }, { now: Date.parse(now) }).only("t");
}

describe("a run on a holiday", () => {
  const easter = { holidays: ["2026-04-03", "2026-04-06"] };
  const sla = { cron: "0 18 * * 1-5", warnAfter: "2h", businessHours: easter };

  test("is not awaited", async () => {
    expect(await judged(sla, "2026-04-02T18:05Z", "2026-04-07T08:30Z")).toMatchObject({
      status: "fresh",
      dueAt: "2026-04-07T18:00:00.000Z",
      warnAt: "2026-04-07T20:00:00.000Z",
    });
  });

  test("is one on that day in the limit's own zone", async () => {
    const tokyo = { ...sla, cron: "0 6 * * 1-5", timeZone: "Asia/Tokyo" };
    expect((await judged(tokyo, "2026-04-01T21:05Z")).dueAt).toBe("2026-04-06T21:00:00.000Z");
  });
});

describe("a market's hours", () => {
  const businessHours = {
    from: "09:00",
    to: "15:00",
    breaks: [{ from: "11:30", to: "12:30" }],
    halfDays: [
      { day: "fri", to: "14:00" },
      { day: "2026-06-19", to: "11:30" },
    ],
  };

  test.each([
    ["stop for lunch", "15T11:25", "15T12:40"],
    ["end early on a weekday", "12T13:55", "15T09:10"],
    ["end early on a date, whatever its weekday", "19T11:25", "22T09:10"],
  ])("%s", async (_, asOf, warnAt) => {
    const source = await judged({ warnAfter: "15m", businessHours }, `2026-06-${asOf}Z`);
    expect(source.warnAt).toBe(`2026-06-${warnAt}:00.000Z`);
  });

  test.each([
    [{ breaks: [{ from: "12:00", to: "1:00" }] }, /breaks\.0: .*between 09:00 and 15:00/],
    [{ breaks: [{ from: "13:00", to: "12:00" }] }, /breaks\.0: /],
    [{ breaks: [{ from: "09:00", to: "15:00" }] }, /leave no working time/],
    [{ breaks: [{ from: 690, to: "12:30" }] }, /in quotes/],
    [{ halfDays: ["2026-12-24"] }, /halfDays\.0: .*day, from, to/],
    [{ halfDays: [{ day: "2026-12-24" }] }, /halfDays\.0: .*add to/],
    [{ halfDays: [{ day: "24 Dec", to: "12:00" }] }, /halfDays\.0\.day: .*"2026-12-24"/],
    [{ halfDays: [{ day: "sat", to: "12:00" }] }, /halfDays\.0\.day: .*add it to days/],
    [{ halfDays: [{ day: "fri", to: "16:00" }] }, /halfDays\.0: .*between 09:00 and 15:00/],
  ])("refuse %j", (mistake, advice) => {
    const sla = { warnAfter: "1h", businessHours: { ...businessHours, ...mistake } };
    expect(() => judged(sla, "2026-06-15T12:00Z")).toThrow(advice);
  });
});

describe("a working day of the month", () => {
  const report = { cron: "0 9 * * *", workingDay: 3, warnAfter: "8h" };

  test.each([
    [{}, "2026-01-05"],
    [{ workingDay: "3" }, "2026-01-05"],
    [{ businessHours: { holidays: ["2026-01-01"] } }, "2026-01-06"],
    [{ workingDay: -1 }, "2025-12-31"],
    [{ workingDay: 31 }, "2025-12-31"],
    [{ cron: "0 9 * 2,5,8,11 1-5" }, "2026-02-04"],
  ])("with %j is awaited on %s", async (rules, day) => {
    const { dueAt } = await judged({ ...report, ...rules }, "2025-12-10T00:00Z");
    expect(dueAt).toBe(`${day}T09:00:00.000Z`);
  });

  test("keeps last month's figure fresh until the next is due", async () => {
    const sla = { ...report, lag: "45d" };
    expect((await judged(sla, "2026-06", "2026-08-05T17:00Z")).status).toBe("fresh");
    expect((await judged(sla, "2026-06", "2026-08-05T17:01Z")).status).toBe("warning");
  });

  test.each([
    [{ cron: undefined }, /workingDay: 3 needs a cron/],
    [{ cron: "0 9 3 * *" }, /cron: .*skips working days/],
    [{ cron: "0 9 * * 1" }, /cron: .*skips working days/],
    [{ workingDay: 0 }, /workingDay: .*-1 for the last/],
    [{ workingDay: "third" }, /workingDay: .*-1 for the last/],
  ])("refuses %j", (mistake, advice) => {
    expect(() => judged({ ...report, ...mistake }, "2026-06-15T12:00Z")).toThrow(advice);
  });
});

test("YAML says it without quotes, as freshness.yml and dbt's meta hold it", async () => {
  const written = parse(`
    sla:
      cron: 0 9 * * *
      workingDay: 2
      warnAfter: 3h
      businessHours:
        from: 09:00
        to: 17:00
        breaks: { from: 10:00, to: 10:30 }
        halfDays: [{ day: 2026-07-03, to: 12:00 }]
        holidays: 2026-07-01`);
  const { sla } = checked("meta", { ...optionsIn(written), column: "at" });
  expect(await judged(sla, "2026-06-15T12:00Z")).toMatchObject({
    dueAt: "2026-07-03T09:00:00.000Z",
    warnAt: "2026-07-06T09:30:00.000Z",
  });
});

test("a table's comment says all that a calendar can", () => {
  const { sla } = parseComment(
    `freshness: sla=2h cron="0 9 * * *" working_day=3 days=mon,tue,sat hours=09:00-15:00 breaks=11:30 - 12:30 holidays=2026-12-25, 2027-01-01 halfDays=sat 09:00-11:30, 2026-12-24 9:00–13:00`,
  );
  expect(sla).toEqual({
    warnAfter: "2h",
    cron: "0 9 * * *",
    workingDay: "3",
    businessHours: {
      days: ["mon", "tue", "sat"],
      from: "09:00",
      to: "15:00",
      breaks: [{ from: "11:30", to: "12:30" }],
      holidays: ["2026-12-25", "2027-01-01"],
      halfDays: [
        { day: "sat", from: "09:00", to: "11:30" },
        { day: "2026-12-24", from: "9:00", to: "13:00" },
      ],
    },
  });
  for (const mistake of ["hours=09:00", "hours=9-5", "halfDays=2026-12-24", "breaks=lunch"]) {
    expect(JSON.stringify(parseComment(`freshness: sla=2h ${mistake}`).read)).toMatch(/malformed/);
  }
});

// The oracles below walk the clock in steps, and count on their fingers.

const YEAR_START = Date.parse("2026-01-01");
const weekdays = fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 });
const ZONES = { UTC: 0, "Asia/Tokyo": 9 * HOUR, "Pacific/Honolulu": -10 * HOUR };
const zone = fc.constantFrom(...Object.keys(ZONES));

test("awaits the run that a walk through the days finds", async () => {
  const scenario = fc.record({
    timeZone: zone,
    days: weekdays,
    hour: fc.integer({ min: 0, max: 23 }),
    startHour: fc.integer({ min: 0, max: 365 * 24 }),
    off: fc.array(fc.integer({ min: -30, max: 40 }), { maxLength: 50, size: "max" }),
    workingDay: fc.option(fc.integer({ min: -25, max: 25 }).filter(Boolean), { nil: undefined }),
  });
  await fc.assert(
    fc.asyncProperty(scenario, async ({ timeZone, days, hour, startHour, off, workingDay }) => {
      const start = YEAR_START + startHour * HOUR;
      const holidays = off.map((count) => dayText(start + count * DAY));
      function isAwaited(wall) {
        const today = dayText(wall);
        if (holidays.includes(today) || !days.includes(new Date(wall).getUTCDay())) return false;
        if (!workingDay) return true;
        const working = Array.from({ length: 63 }, (_, at) => wall + (at - 31) * DAY)
          .filter((ms) => days.includes(new Date(ms).getUTCDay()))
          .map(dayText)
          .filter((day) => day.startsWith(today.slice(0, 7)) && !holidays.includes(day));
        if (workingDay < 0) working.reverse();
        return today === working.slice(0, Math.abs(workingDay)).at(-1);
      }
      let wall = start + HOUR;
      while (wall % DAY !== hour * HOUR || !isAwaited(wall)) wall += HOUR;

      const businessHours = { days: days.map((day) => DAYS[day]), holidays };
      const cron = `0 ${hour} * * ${days.join()}`;
      const sla = { cron, workingDay, businessHours, timeZone, warnAfter: "1h" };
      const { dueAt } = await judged(sla, iso(start - ZONES[timeZone]));
      expect(dueAt).toBe(iso(wall - ZONES[timeZone]));
    }),
    { seed: 22, numRuns: 200 },
  );
});

test("counts the working time that a walk through the half hours finds", async () => {
  const STEP = 30 * MINUTE;
  // In steps after the opening, so that shifts, breaks and half days all cross midnight.
  const part = fc
    .uniqueArray(fc.integer({ min: 0, max: 20 }), { minLength: 2, maxLength: 2 })
    .map((ends) => ends.sort((a, b) => a - b));
  const scenario = fc.record({
    timeZone: zone,
    days: weekdays,
    opens: fc.integer({ min: 0, max: 47 }),
    breaks: fc.array(part, { maxLength: 2 }),
    halfWeekday: part,
    halfDate: part,
    halfIn: fc.integer({ min: -1, max: 3 }),
    holidayIn: fc.integer({ min: -1, max: 9 }),
    startStep: fc.integer({ min: 0, max: 7 * 48 }),
    limit: fc.integer({ min: 1, max: 40 }),
  });
  await fc.assert(
    fc.asyncProperty(scenario, async (given) => {
      const { timeZone, days, opens, breaks, halfWeekday, halfDate, limit } = given;
      const start = YEAR_START + given.startStep * STEP;
      const [half, holiday] = [given.halfIn, given.holidayIn].map((n) => dayText(start + n * DAY));
      const isIn = (step, [from, to]) => step >= from && step < to;
      function isOpen(wall) {
        const shifted = wall - opens * STEP;
        const [day, weekday] = [dayText(shifted), new Date(shifted).getUTCDay()];
        const step = (shifted % DAY) / STEP;
        const hours = day === half ? halfDate : weekday === days[0] ? halfWeekday : [0, 22];
        const isWorkingDay = days.includes(weekday) && day !== holiday;
        return isWorkingDay && isIn(step, hours) && !breaks.some((each) => isIn(step, each));
      }
      fc.pre(days.length > 1);
      let wall = start;
      for (let left = limit; !isOpen(wall) || left-- > 0;) wall += STEP;

      const clock = (step) => iso((opens + step) * STEP).slice(11, 16);
      const times = ([from, to]) => ({ from: clock(from), to: clock(to) });
      const businessHours = {
        ...times([0, 22]),
        days: days.map((day) => DAYS[day]),
        holidays: [holiday],
        breaks: breaks.map(times),
        halfDays: [
          { day: half, ...times(halfDate) },
          { day: DAYS[days[0]], ...times(halfWeekday) },
        ],
      };
      const sla = { warnAfter: `${limit * 30}m`, businessHours, timeZone };
      const { warnAt } = await judged(sla, iso(start - ZONES[timeZone]));
      expect(warnAt).toBe(iso(wall - ZONES[timeZone]));
    }),
    { seed: 22, numRuns: 300 },
  );
});

describe("a monthly key", () => {
  test("is the start of its month, in each way of writing it", () => {
    const month = fc.record({
      year: fc.integer({ min: 2013, max: 2099 }),
      number: fc.integer({ min: 1, max: 12 }),
      timeZone: zone,
    });
    fc.assert(
      fc.property(month, ({ year, number, timeZone }) => {
        const mm = String(number).padStart(2, "0");
        const first = new Date(`${year}-${mm}-01`);
        const name = first.toLocaleString("en-GB", { month: "long", timeZone: "UTC" });
        const texts = [`-${mm}`, `/${mm}`, `M${mm}`, `m${number}`, `-M${mm}`, mm];
        for (const key of [
          ...texts.map((rest) => year + rest),
          year * 100 + number,
          `month=${year}-${mm}`,
          `year=${year}/month=${number}`,
          `${name} ${year}`,
        ]) {
          expect(parseTimestamp(key, timeZone), String(key)).toEqual({
            asOfMs: first.getTime() - ZONES[timeZone],
            asOfDay: `${year}-${mm}-01`,
            asOfMonth: `${year}-${mm}`,
          });
        }
      }),
      { seed: 22 },
    );
  });

  test.each(["2026-", "2026M", "2026"])("is followed in a column of %s06", async (year) => {
    const { db, database } = memory("CREATE TABLE figures (month)");
    const add = (month) =>
      db.exec(
        `INSERT INTO figures VALUES (${year === "2026" ? year + month : `'${year}${month}'`})`,
      );
    const sources = { figures: { column: "month", sla: "40d", timeZone: "Asia/Tokyo" } };
    const { only, clock } = instance({ database, sources });
    ["04", "05"].forEach(add);
    expect(await only("figures")).toMatchObject({ status: "warning", asOfMonth: "2026-05" });
    add("06");
    clock.now += HOUR;
    expect(await only("figures")).toMatchObject({
      status: "fresh",
      asOf: "2026-05-31T15:00:00.000Z",
      asOfMonth: "2026-06",
    });
  });

  test("is not made of a date", () => {
    expect(parseTimestamp("2026-06-01", "UTC")).not.toHaveProperty("asOfMonth");
  });

  test.each([
    [201106, /a month or a day/],
    ["260615", /a month or a day/],
    [202624, /a month or a day/],
    ["2025-26", /does not exist/],
    ["2026.10", /a number/],
  ])("is refused as %j", (key, cause) => {
    const { reason, meaning } = parseTimestamp(key, "UTC");
    expect([reason, meaning]).toEqual(["unreadable-timestamp", expect.stringMatching(cause)]);
  });
});

describe("a zone", () => {
  test.each([
    ["America/New_York", "2026-03-08T02:30", "2026-03-08T03:00:00.000-04:00"],
    ["America/New_York", "2026-11-01T01:30", "2026-11-01T01:30:00.000-04:00"],
    ["Europe/Berlin", "2026-10-25T02:30", "2026-10-25T02:30:00.000+02:00"],
    ["Australia/Lord_Howe", "2026-10-04T02:10", "2026-10-04T02:30:00.000+11:00"],
    ["Pacific/Apia", "2011-12-30T12:00", "2011-12-31T00:00:00.000+14:00"],
    ["America/St_Johns", "2026-01-01T00:00", "2026-01-01T00:00:00.000-03:30"],
    ["Europe/London", "2026-01-01T00:00", "2026-01-01T00:00:00.000+00:00"],
  ])("%s first reaches %s at %s", (timeZone, wall, reached) => {
    const instant = fromWall(Date.parse(`${wall}Z`), timeZone);
    expect([instant, toOffsetIso(instant, timeZone)]).toEqual([Date.parse(reached), reached]);
  });

  test("is an IANA name, and no abbreviation that stands for several", () => {
    expect(["CET", "europe/berlin", "Etc/GMT+5", "Japan"].every(isTimeZone)).toBe(true);
    expect(["CST", "ist", "BST", "+02:00", "Europe/Atlantis", ""].filter(isTimeZone)).toEqual([]);
  });
});
