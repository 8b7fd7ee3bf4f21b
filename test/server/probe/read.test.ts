import { describe, expect, test } from "vitest";
import { HOUR, instance, iso, MINUTE, T0 } from "../support.js";

const reading = (result) => instance({ sources: { a: { sla: "2h", read: () => result } } });

describe("a problem from read", () => {
  test.each([
    ["text", "load failed"],
    ["an Error", new Error("load failed")],
    ["a reason of its own", { reason: "load failed" }],
    ["a reason without a meaning", { reason: "unreachable" }],
    ["true", true],
    ["an empty object", {}],
  ])("given as %s is never fresh, and keeps asOf", async (_, problem) => {
    const source = await reading({ asOf: T0, problem }).only("a");
    expect(source).toMatchObject({ status: "unknown", asOf: iso(T0) });
    expect((await reading({ asOf: T0 - 9 * HOUR, problem }).only("a")).status).toBe("stale");
  });

  test.each([null, undefined, false, ""])("of %j is none", async (problem) => {
    expect((await reading({ asOf: T0, problem }).only("a")).status).toBe("fresh");
  });

  test("shows readers only its meaning, and tells onError the rest", async () => {
    const problem = { reason: "no-rows", meaning: "The export is empty.", fix: "Run job 7." };
    const worded = reading({ problem });
    expect((await worded.only("a")).problem).toEqual({
      reason: "no-rows",
      meaning: "The export is empty.",
    });
    expect(worded.errors[0].message).toBe("The export is empty. Run job 7.");

    const raw = reading({ problem: new Error("db7.internal refused") });
    expect(JSON.stringify(await raw.only("a"))).not.toContain("db7");
    expect(raw.errors[0].message).toContain("db7.internal refused");
  });
});

describe.each(["first-load", "paused"])("the calm state %s", (reason) => {
  const calm = { sla: "2h", read: () => ({ asOf: T0 - 9 * HOUR, problem: { reason } }) };

  test("is never fresh, has no deadlines, and is no error", async () => {
    const { only, errors } = instance({ sources: { calm } });
    expect(await only("calm")).toMatchObject({
      status: "unknown",
      asOf: iso(T0 - 9 * HOUR),
      warnAt: null,
      staleAt: null,
    });
    expect(errors).toEqual([]);
  });

  test.each([
    [0, "unknown", "calm"],
    [2.5 * HOUR, "warning", "other"],
  ])("beside a source aged %i ms rolls up as %s", async (ageMs, status, worst) => {
    const { freshness } = instance({
      sources: { calm, other: { sla: "2h", read: () => T0 - ageMs } },
    });
    expect(await freshness.load()).toMatchObject({ status, worst });
  });
});

describe("a notice from read", () => {
  test("is shown until it ends", async () => {
    const notice = { text: "Reconnect", url: "/settings", until: new Date(T0 + MINUTE) };
    const { only, clock } = reading({ asOf: T0, notice });
    expect(await only("a")).toMatchObject({
      status: "fresh",
      notice: { ...notice, from: null, until: iso(T0 + MINUTE) },
    });
    clock.now += MINUTE;
    expect((await only("a")).notice).toBeUndefined();
  });

  test.each([
    [{ url: "javascript:alert(1)" }, "notice.url"],
    [{ url: "//other.example" }, "notice.url"],
    [{ url: "/\\other.example" }, "notice.url"],
    [{ url: "/\t/other.example" }, "notice.url"],
    [{ mute: true }, "notice.mute"],
  ])("with %j is left out, and changes no status", async (more, path) => {
    const { only, errors } = reading({ asOf: T0, notice: { text: "Reconnect", ...more } });
    const { status, notice } = await only("a");
    expect([status, notice]).toEqual(["fresh", undefined]);
    expect(errors).toMatchObject([{ source: "a", message: expect.stringContaining(path) }]);
  });
});

describe("revision", () => {
  const revisionOf = async (result, nowMs = T0) =>
    (
      await instance({ sources: { a: { sla: "2h", read: () => result } } }, { now: nowMs }).only(
        "a",
      )
    ).revision;

  test("is the same from every instance, whenever it checks", async () => {
    expect(await revisionOf(new Date(T0), T0 + 5 * HOUR)).toBe(await revisionOf(iso(T0)));
  });

  test("that read gives decides alone", async () => {
    const later = { asOf: T0, lastLoadedAt: T0, revision: 7 };
    expect(await revisionOf(later)).toBe(await revisionOf({ asOf: T0 - HOUR, revision: 7 }));
  });

  test("changes with all that shows a change of the data", async () => {
    const results = [
      T0,
      T0 - 1,
      null,
      { asOf: T0, lastLoadedAt: T0 },
      { asOf: T0, lastLoadedAt: T0 + 1 },
      { asOf: T0, revision: 7 },
      { asOf: T0, revision: 8 },
    ];
    const revisions = await Promise.all(results.map((result) => revisionOf(result)));
    expect(new Set(revisions).size).toBe(results.length);
  });
});
