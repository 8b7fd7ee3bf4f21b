import { act } from "@testing-library/react";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { statusAt } from "../../packages/core/index.js";
import { fakeSnapshot } from "../../packages/core/testing.js";
import {
  badge,
  fakeServer,
  HOUR,
  iso,
  MINUTE,
  NOW,
  Page,
  pass,
  POLL,
  setHidden,
  show,
  status,
  withFakeTime,
} from "./harness.js";

withFakeTime();

test.each([-7, 7])(
  "a viewer's clock that is %i hours off changes nothing once the server answers",
  async (hours) => {
    const server = fakeServer();
    vi.setSystemTime(NOW + hours * HOUR);
    await show(<Page snapshot={server.snapshot()} fetcher={server.fetcher} />);
    expect([status(), badge().textContent]).toEqual(["fresh", "Updated 4 minutes ago"]);
  },
);

test("a slow clock does not stop a snapshot from ageing", async () => {
  vi.setSystemTime(NOW - 7 * HOUR);
  await show(<Page snapshot={fakeServer().snapshot()} />);
  await pass(2 * HOUR);
  expect(status()).toBe("warning");
});

test("setting the clock back makes nothing younger", async () => {
  await show(<Page snapshot={fakeServer({ orders: 4 * HOUR }).snapshot()} />);
  vi.setSystemTime(NOW - 4 * HOUR);
  await pass(HOUR);
  expect(badge().textContent).toBe("Stale · Updated 5 hours ago");
});

test("setting the clock forward is put right by the next answer", async () => {
  await show(<Page fetcher={fakeServer().fetcher} />);
  vi.setSystemTime(NOW + 9 * HOUR);
  await pass(POLL);
  expect(badge().textContent).toBe("Updated 4 minutes ago");
});

test("a laptop that slept is right as soon as it is used", async () => {
  await show(<Page snapshot={fakeServer().snapshot()} />);
  vi.setSystemTime(NOW + 9 * HOUR);
  act(() => void window.dispatchEvent(new Event("focus")));
  expect(badge().textContent).toBe("Stale · Updated 9 hours ago");
});

test("a cache that repeats one answer does not stop the clock", async () => {
  const cached = fakeServer({ orders: 118 * MINUTE }).snapshot();
  await show(<Page fetcher={async () => cached} />);
  await pass(3 * MINUTE);
  expect(status()).toBe("warning");
});

test("a hidden tab neither polls nor draws, and is right when it comes back", async () => {
  const server = fakeServer();
  await show(<Page fetcher={server.fetcher} />);
  setHidden(true);
  await pass(4 * HOUR);
  expect(server.fetcher).toHaveBeenCalledTimes(1);
  expect(badge().textContent).toBe("Updated 4 minutes ago");
  setHidden(false);
  expect(status()).toBe("stale");
  await pass();
  expect(server.fetcher).toHaveBeenCalledTimes(2);
});

test("is never fresh past the deadline, whatever sleep, clock changes and outages come", async () => {
  const step = fc.record({
    kind: fc.constantFrom("wait", "sleep", "set clock", "outage"),
    minutes: fc.integer({ min: -90, max: 90 }),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      const server = fakeServer({ orders: HOUR });
      const { unmount } = await show(<Page fetcher={server.fetcher} pollInterval="10m" />);
      for (const { kind, minutes } of steps) {
        const lengthMs = Math.abs(minutes) * MINUTE;
        if (kind === "wait") await pass(lengthMs);
        if (kind === "outage") server.fetcher.mockRejectedValue(new Error("down"));
        if (kind === "set clock") vi.setSystemTime(Date.now() + minutes * MINUTE);
        if (kind === "sleep") {
          server.extraMs += lengthMs;
          vi.setSystemTime(Date.now() + lengthMs);
        }
        await pass(POLL);
        const truth = statusAt(server.snapshot().sources[0], server.now());
        expect(status() === "fresh" && truth !== "fresh").toBe(false);
      }
      unmount();
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("an answer from before the page's snapshot does not set the clock back", async () => {
  const asOf = iso(NOW - 9 * HOUR);
  const replayed = fakeSnapshot({ orders: { asOf } }, { now: NOW - 8 * HOUR });
  await show(<Page snapshot={fakeSnapshot({ orders: { asOf } })} fetcher={async () => replayed} />);
  expect(badge().textContent).toBe("Stale · Updated 9 hours ago");
});

test("an hours-old answer is found out when it comes a second time", async () => {
  const replayed = fakeSnapshot("fresh", { now: NOW - 9 * HOUR });
  await show(<Page fetcher={async () => replayed} />);
  await pass(POLL);
  expect(badge().textContent).toBe("Stale · Updated 9 hours ago");
});

test("two caches that take turns do not stop the clock", async () => {
  const asOf = iso(NOW - 118 * MINUTE);
  const copies = [NOW, NOW - 1000].map((now) => fakeSnapshot({ orders: { asOf } }, { now }));
  let turn = 0;
  await show(<Page fetcher={async () => copies[turn++ % 2]} />);
  await pass(3 * MINUTE);
  expect(status()).toBe("warning");
});
