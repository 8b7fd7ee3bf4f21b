import { expect, test } from "vitest";
import { instance } from "../support.js";

// The advice in docs/guides/choose-a-limit.md. Clocks in New York change on 8 March and 1 November.
test.each([
  ["18h", "2026-11-01", "2026-11-02T11:00:00.000Z"],
  ["18h", "2026-03-08", "2026-03-09T10:00:00.000Z"],
  ["42h", "2026-10-31", "2026-11-02T11:00:00.000Z"],
  ["42h", "2026-03-07", "2026-03-09T10:00:00.000Z"],
])("with a lag of %s, the date %s awaits the next day's run", async (lag, day, dueAt) => {
  const sla = { cron: "0 6 * * *", timeZone: "America/New_York", lag, warnAfter: "1h" };
  for (const timeZone of ["UTC", "America/New_York"]) {
    const sources = { mart: { sla, timeZone, read: () => day } };
    const { only } = instance({ sources }, { now: Date.parse(dueAt) });
    expect(await only("mart")).toMatchObject({ status: "fresh", dueAt });
  }
});
