import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { act, fireEvent, render, screen } from "@testing-library/react";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessProvider, StaleBanner, useFreshness } from "../../packages/react/index.js";
import {
  badge,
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

/** Answers each token after a second, and refuses those that it does not know. */
function serveAccounts(servers) {
  const fetch = vi.fn(async (_url, { headers }) => {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const server = servers[new Headers(headers).get("token")];
    return server ? Response.json(server.snapshot()) : new Response(null, { status: 403 });
  });
  vi.stubGlobal("fetch", fetch);
  return fetch;
}

const FORMS = {
  values: (token) => ({ token }),
  "a Headers object": (token) => new Headers({ token }),
  "a function": (token) => async () => ({ token }),
};

test.each(Object.entries(FORMS))(
  "another account's headers, as %s, hide the last verdict and ask at once",
  async (_, form) => {
    const servers = {
      a: fakeServer(),
      b: fakeServer({ orders: 9 * HOUR }),
      c: fakeServer({ orders: MINUTE }),
    };
    serveAccounts(servers);
    const page = (token) => <Page endpoint="/f" headers={form(token)} />;
    const { rerender } = await show(page("a"));
    await pass(1000);
    const seen = [status()];
    for (const token of ["b", "c", "refused"]) {
      rerender(page(token));
      await pass();
      seen.push(status());
      await pass(1000);
      seen.push(status());
    }
    expect(seen).toEqual(["fresh", "loading", "stale", "loading", "fresh", "loading", "unknown"]);
  },
);

test("the snapshot that came under the last headers is hidden too", async () => {
  const a = fakeServer();
  serveAccounts({ a });
  const snapshot = a.snapshot();
  const { rerender } = await show(
    <Page snapshot={snapshot} endpoint="/f" headers={{ token: "a" }} />,
  );
  rerender(<Page snapshot={{ ...snapshot }} endpoint="/f" headers={{ token: "b" }} />);
  expect(status()).toBe("loading");
  await pass(1000);
  expect(document.body).not.toHaveTextContent("4 minutes");
});

test.each([true, false])(
  "a renewed token does not make an old page fresh (snapshot given: %s)",
  async (hasSnapshot) => {
    const server = fakeServer({ orders: 9 * HOUR });
    serveAccounts({ old: server, renewed: server });
    const snapshot = hasSnapshot ? server.snapshot() : undefined;
    const page = (token) => <Page snapshot={snapshot} endpoint="/f" headers={{ token }} />;
    const { rerender } = await show(page("old"));
    await pass(1000);
    server.load();
    await pass(2 * POLL);
    rerender(page("renewed"));
    await pass(1000);
    expect(badge().textContent).toBe("Stale · Updated 9 hours ago · Newer data available");
  },
);

test("inline headers with a new request id each time neither hide the verdict nor flood the server", async () => {
  const fetch = serveAccounts({ a: fakeServer() });
  let id = 0;
  const page = () => <Page endpoint="/f" headers={() => ({ token: "a", id: `${id++}` })} />;
  const { rerender } = await show(page());
  await pass(1000);
  for (let count = 0; count < 20; count++) {
    rerender(page());
    await pass(100);
    expect(status()).toBe("fresh");
  }
  expect(fetch).toHaveBeenCalledTimes(2);
});

test.each([["b"], [undefined]])("an answer for the tenant %s is a failed poll", async (tenant) => {
  await show(<Page tenant="a" fetcher={async () => fakeSnapshot("fresh", { tenant })} />);
  expect(status()).toBe("unknown");
});

test("with no tenant named, the first answer's is the page's", async () => {
  let tenant = "a";
  await show(<Page fetcher={async () => fakeSnapshot("fresh", { tenant })} />);
  expect(status()).toBe("fresh");
  tenant = "b";
  await pass(2 * POLL);
  expect(status()).toBe("unknown");
});

test.each(["", {}, 1.5])("the wrong tenant %j stands for nobody", async (tenant) => {
  await show(<Page tenant={tenant} fetcher={async () => fakeSnapshot("fresh", { tenant: "a" })} />);
  expect(status()).toBe("unknown");
  expect(takeMistakes()).toEqual([expect.stringContaining("tenant: cannot use")]);
});

test("a banner that was dismissed for one tenant shows for the next", async () => {
  const page = (tenant) => (
    <FreshnessProvider snapshot={fakeSnapshot("stale", { tenant })}>
      <StaleBanner dismissible />
    </FreshnessProvider>
  );
  const { rerender } = await show(page("a"));
  fireEvent.click(screen.getByText("Dismiss"));
  rerender(page("b"));
  expect(banner()).toBeVisible();
});

test("no render holds anything of another tenant, however switches and answers interleave", async () => {
  const tenant = fc.constantFrom("a", "b", "c");
  const step = fc.oneof(
    fc.record({
      kind: fc.constant("switch"),
      tenant,
      snapshotOf: fc.option(tenant),
      remounts: fc.boolean(),
    }),
    fc.record({ kind: fc.constant("session"), tenant }),
    fc.record({ kind: fc.constant("answer"), index: fc.nat(3) }),
    fc.record({ kind: fc.constant("wait"), ms: fc.constantFrom(0, 1000, POLL) }),
  );
  const AGES = { a: "5m", b: "150m", c: "9h" };
  const snapshotOf = (name) =>
    fakeSnapshot(
      {
        orders: {
          age: AGES[name],
          label: `of-${name}`,
          revision: `of-${name}`,
          notice: `of-${name}`,
        },
      },
      { tenant: name },
    );
  const seen = { own: 0, foreign: [] };
  function Witness({ tenant }) {
    useQuery({
      queryKey: ["chart"],
      queryFn: async () => 1,
      meta: { freshnessSources: ["orders"] },
    });
    for (const [, name] of JSON.stringify(useFreshness()).matchAll(/of-(\w)/g)) {
      if (name === tenant) seen.own++;
      else seen.foreign.push(name);
    }
    return null;
  }

  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 16 }), async (steps) => {
      const [cache, waiting] = [new QueryClient(), []];
      let [session, shown, key] = ["a", "a", 0];
      function fetcher() {
        const snapshot = snapshotOf(session);
        return new Promise((resolve) => waiting.push(() => resolve(snapshot)));
      }
      const page = (snapshot) => (
        <QueryClientProvider client={cache}>
          <Page key={key} tenant={shown} sources="orders" snapshot={snapshot} fetcher={fetcher}>
            <Witness tenant={shown} />
          </Page>
        </QueryClientProvider>
      );
      const { rerender, unmount } = render(page(null));
      for (const one of steps) {
        if (one.kind === "session") session = one.tenant;
        if (one.kind === "answer") await act(async () => waiting.splice(-1 - one.index, 1)[0]?.());
        if (one.kind === "wait") await pass(one.ms);
        if (one.kind === "switch") {
          [shown, key] = [one.tenant, key + Number(one.remounts)];
          rerender(page(one.snapshotOf && snapshotOf(one.snapshotOf)));
        }
        expect(document.body.innerHTML).not.toMatch(new RegExp(`of-[^${shown}]`));
      }
      unmount();
      expect(seen.foreign).toEqual([]);
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(seen.own).toBeGreaterThan(100);
});
