import { expect, test } from "vitest";
import { proposeZone } from "../../packages/cli/inspect/zone.js";
import { HOUR, T0 } from "../server/support.js";

const column = (kind) => ({ name: "loaded_at", kind, indexed: null });
const wallTime = (hoursAgo) => [
  { text: "", atMs: T0 - hoursAgo * HOUR, isDay: false, isWallTime: true },
];

test.each([
  ["Asia/Tokyo", "local", wallTime(-8), "Asia/Tokyo"],
  ["Asia/Tokyo", "text", wallTime(1), "Asia/Tokyo"],
  ["Asia/Tokyo", "local", [], "Asia/Tokyo"],
  ["+09:00", "local", wallTime(1), "Etc/GMT-9"],
  ["-03:00", "local", wallTime(4), "Etc/GMT+3"],
  ["+05:30", "local", wallTime(1), "Asia/Kolkata"],
  ["America/Los_Angeles", "local", wallTime(8), "America/Los_Angeles"],
  ["America/Los_Angeles", "local", wallTime(1), "UTC"],
  ["its system zone, CST", "local", wallTime(1), undefined],
])("on a server in %s, init names a zone for %s times (%#)", (serverZone, kind, sampled, name) => {
  expect(proposeZone(serverZone, column(kind), sampled, T0)).toMatchObject({ name });
});

test.each([
  [null, "local"],
  ["Asia/Tokyo", "instant"],
  ["Asia/Tokyo", "date"],
])("on a server in %s, a column of kind %s needs none", (serverZone, kind) => {
  expect(proposeZone(serverZone, column(kind), [], T0)).toBeUndefined();
});
