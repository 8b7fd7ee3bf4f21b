import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import {
  banner,
  fakeServer,
  HOUR,
  MINUTE,
  Page,
  pass,
  POLL,
  show,
  status,
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();

const withSource = (fields) => {
  const snapshot = fakeSnapshot();
  return Response.json({ ...snapshot, sources: [{ ...snapshot.sources[0], ...fields }] });
};

const FAULTS = {
  offline: () => Promise.reject(new TypeError("Failed to fetch")),
  "a 500": () => Response.json(fakeSnapshot(), { status: 500 }),
  "a hung request": () => new Promise(() => {}),
  "a login page": () => new Response("<html>Sign in</html>"),
  null: () => Response.json(null),
  "another API's JSON": () => Response.json({ data: [] }),
  "another version": () => Response.json({ ...fakeSnapshot(), version: 2 }),
  "no clock": () => Response.json({ ...fakeSnapshot(), now: "soon" }),
  "a null source": () => Response.json({ ...fakeSnapshot(), sources: [null] }),
  "an unreadable deadline": () => withSource({ staleAt: "never" }),
  "a time without a zone": () => withSource({ asOf: "2026-06-15T11:00:00" }),
  "an object for a name": () => withSource({ owner: { name: "ops" } }),
};

function serve(server) {
  const answer = async () => Response.json(server.snapshot());
  const fetch = vi.fn(answer);
  vi.stubGlobal("fetch", fetch);
  return { fetch, recover: () => fetch.mockImplementation(answer) };
}

test.each(Object.entries(FAULTS))(
  "%s is unknown by the second poll, stays so, and recovers",
  async (_, fault) => {
    const { fetch, recover } = serve(fakeServer());
    await show(<Page endpoint="/api/freshness" />);
    fetch.mockImplementation(fault);

    await pass(2 * POLL - 1);
    expect(status()).toBe("fresh");
    await pass(10_001);
    expect(fetch).toHaveBeenCalledTimes(3);
    for (let second = 0; second < 60; second++) {
      expect(status()).toBe("unknown");
      await pass(1000);
    }
    expect(banner()).toHaveTextContent(/The server could not be reached.*Updated 5 minutes ago/);
    expect(console.warn).toHaveBeenCalledOnce();

    recover();
    await pass(POLL);
    expect(status()).toBe("fresh");
  },
);

test("single dropped polls never flash a banner", async () => {
  const server = fakeServer();
  await show(<Page fetcher={server.fetcher} />);
  for (let poll = 0; poll < 8; poll++) {
    if (poll % 2 === 0) server.fetcher.mockRejectedValueOnce(new Error("dropped"));
    await pass(POLL);
    expect(banner()).not.toBeVisible();
  }
});

test("turns stale on time while offline", async () => {
  const server = fakeServer({ orders: 3 * HOUR - 2 * MINUTE });
  server.fetcher.mockRejectedValue(new Error("offline"));
  await show(<Page snapshot={server.snapshot()} fetcher={server.fetcher} />);
  await pass(2 * MINUTE);
  expect(status()).toBe("unknown");
  await pass(1);
  expect(status()).toBe("stale");
});

test("with no snapshot, the first failure is unknown and does not go back to loading", async () => {
  const fetcher = vi
    .fn()
    .mockImplementationOnce(() => {
      throw new Error("at once");
    })
    .mockReturnValue(new Promise(() => {}));
  await show(<Page fetcher={fetcher} />);
  expect(status()).toBe("unknown");
  await pass(POLL + 1000);
  expect(status()).toBe("unknown");
});

test("aborts a request that hangs", async () => {
  const fetcher = vi.fn(() => new Promise(() => {}));
  await show(<Page fetcher={fetcher} />);
  const { signal } = fetcher.mock.calls[0][0];
  expect(signal.aborted).toBe(false);
  await pass(10_000);
  expect(signal.aborted).toBe(true);
});

test("another dashboard's answer is a failed poll", async () => {
  const fetcher = async () => fakeSnapshot("fresh", { dashboard: "sales" });
  await show(<Page dashboard="ops" fetcher={fetcher} />);
  expect(status()).toBe("unknown");
});

test.each([
  ["no sources", { sources: undefined }],
  ["a null source", { sources: [null] }],
  ["no clock", { now: "soon" }],
  ["an object for a name", { sources: [{ ...fakeSnapshot().sources[0], label: {} }] }],
])("a snapshot prop with %s is unknown", async (_, fields) => {
  await show(<Page snapshot={{ ...fakeSnapshot(), ...fields }} />);
  await pass(POLL);
  expect(status()).toBe("unknown");
  expect(takeMistakes()).toEqual([expect.stringContaining("snapshot: cannot use")]);
});
