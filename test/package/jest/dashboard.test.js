/** @jest-environment jsdom */
const { QueryClient, QueryClientProvider, useQuery } = require("@tanstack/react-query");
const { render, screen } = require("@testing-library/react");
const { FreshnessBadge, FreshnessProvider, StaleBanner } = require("freshness-kit");
const { statusAt } = require("freshness-kit/core");
const { de } = require("freshness-kit/locales");
const { fakeSnapshot } = require("freshness-kit/testing");
const { createElement: h } = require("react");

test("a stale source shows the banner", () => {
  const snapshot = fakeSnapshot({ orders: "stale" });
  expect(statusAt(snapshot.sources[0], Date.parse(snapshot.now))).toBe("stale");
  render(h(FreshnessProvider, { snapshot }, h(StaleBanner)));
  screen.getByText("Some data is out of date");
});

test("a locale translates it", () => {
  const snapshot = fakeSnapshot({ orders: "stale" });
  render(h(FreshnessProvider, { snapshot, locale: "de", messages: de }, h(StaleBanner)));
  screen.getByText(de.staleTitle);
});

// With two copies of TanStack Query, the provider would not find the app's client.
test("the provider sees the app's queries", async () => {
  function Chart() {
    const queryFn = () => Promise.reject(new Error("down"));
    useQuery({
      queryKey: ["chart"],
      queryFn,
      retry: false,
      meta: { freshnessSources: ["orders"] },
    });
    return h(FreshnessBadge);
  }
  const page = h(FreshnessProvider, { snapshot: fakeSnapshot({ orders: "fresh" }) }, h(Chart));
  render(h(QueryClientProvider, { client: new QueryClient() }, page));
  await screen.findByText("Freshness unknown");
});
