import { act, fireEvent, screen } from "@testing-library/react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { listSources } from "../../packages/core/index.js";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessProvider, FreshnessTable } from "../../packages/react/index.js";
import { HOUR, NOW, pass, POLL, show, takeMistakes, withFakeTime } from "./harness.js";

withFakeTime();

const shop = (options = {}) =>
  fakeSnapshot(
    {
      orders: { age: "1h", owner: "finance" },
      payments: { age: "5h", owner: "finance", notice: "<b>We know" },
      costs: { groups: { eu: "150m", us: "4m" }, owner: "finance-ops" },
      countries: { sla: "none" },
    },
    options,
  );

function Table({ provider = {}, ...props }) {
  return (
    <FreshnessProvider snapshot={shop()} timeZone="UTC" {...provider}>
      <FreshnessTable {...props} />
    </FreshnessProvider>
  );
}

const rows = () => [...document.querySelectorAll("tbody tr")];
const ids = () => rows().map((row) => row.dataset.source);
const button = (name) => screen.getByRole("button", { name });
const type = (value) => fireEvent.change(screen.getByRole("searchbox"), { target: { value } });

test("lists the worst first, with since when, why, whose, and a notice as text", async () => {
  await show(<Table />);
  expect(ids()).toEqual(["payments", "costs", "orders", "countries"]);
  expect(rows()[0]).toHaveTextContent(/<b>We know.*Stale.*limit 2 hours09:00 UTC 3 hoursfinance/);
  expect(rows()[1]).toHaveTextContent(/Nothing has come from eu.*11:30 UTC 30 minutes/);
});

test("filters by what is not fresh, by owner and by search, and can be cleared", async () => {
  await show(<Table />);
  fireEvent.click(button("Not fresh 2"));
  expect(ids()).toEqual(["payments", "costs"]);
  fireEvent.change(screen.getByRole("combobox"), { target: { value: "finance" } });
  expect(ids()).toEqual(["payments"]);
  type("orders");
  fireEvent.click(button("Clear filters"));
  expect([ids().length, document.activeElement]).toEqual([4, screen.getByRole("searchbox")]);
});

test("a source leaves the fresh ones at its deadline, with no request", async () => {
  await show(<Table defaultQuery={{ show: "fresh" }} />);
  expect(ids()).toEqual(["orders"]);
  await pass(HOUR + 1000);
  expect(ids()).toEqual([]);
  expect(button("Not fresh 3")).toBeVisible();
});

test("says where the list is cut, and Next keeps the focus on the last page", async () => {
  await show(<Table pageSize={3} />);
  button("Next").focus();
  fireEvent.click(button("Next"));
  fireEvent.click(button("Next"));
  expect(screen.getByRole("status")).toHaveTextContent("4 sources · showing 4–4");
  expect(button("Next")).toHaveFocus();
  expect(button("Next")).toBeEnabled();
  expect(button("Next")).toHaveAttribute("aria-disabled", "true");
});

test("a controlled table asks for a change, from the first page, and makes none itself", async () => {
  const onQueryChange = vi.fn();
  await show(<Table pageSize={3} query={{ page: 2 }} onQueryChange={onQueryChange} />);
  type("pay");
  expect(onQueryChange.mock.calls).toEqual([
    [{ search: "pay", show: "all", owner: null, page: 1 }],
  ]);
  expect(ids()).toEqual(["countries"]);
});

test("shows a server's counts of sources that it does not have, until that server is gone", async () => {
  const listing = listSources(shop(), {}, 1);
  const snapshot = { ...shop(), sources: [shop().sources[1]] };
  const fetcher = vi.fn(async () => snapshot);
  await show(<Table listing={listing} provider={{ snapshot, fetcher }} />);
  expect(ids()).toEqual(["payments"]);
  expect(button("Fresh 1")).toBeVisible();
  fetcher.mockRejectedValue(new Error("down"));
  await pass(2 * POLL + 1000);
  expect(button("Fresh")).toBeVisible();
});

test("hides a server's counts once a source that it called fresh is past its limit", async () => {
  await show(<Table listing={listSources(shop(), {}, 1)} />);
  await pass(HOUR + POLL);
  expect(button("Fresh")).toBeVisible();
});

test("no count or search of one tenant is drawn after a switch to another", async () => {
  const listing = listSources(shop({ tenant: "acme" }));
  const seen: string[] = [];
  const columns = [{ header: "Seen", cell: ({ id }) => void seen.push(id) }];
  const as = (snapshot) => <Table listing={listing} columns={columns} provider={{ snapshot }} />;
  const { rerender } = await show(as(shop({ tenant: "acme" })));
  type("secret");
  seen.length = 0;
  rerender(as(fakeSnapshot("fresh", { tenant: "globex" })));
  expect(new Set(seen)).toEqual(new Set(["orders"]));
  expect(screen.getByRole("searchbox")).toHaveValue("");
  expect(button("Not fresh 0")).toBeVisible();
});

test("counts nothing before the first answer", async () => {
  await show(<Table provider={{ snapshot: undefined, fetcher: () => new Promise(() => {}) }} />);
  expect(document.querySelector(".fk-table")).toHaveTextContent(/^\D*Checking freshness…$/);
});

test("takes translations, with plural forms", async () => {
  const messages = { tableNotFresh: "Nicht aktuell", tableCount: { other: "{count} Quellen" } };
  await show(<Table provider={{ locale: "de", messages }} />);
  expect(button("Nicht aktuell 2")).toBeVisible();
  expect(screen.getByRole("status")).toHaveTextContent("4 Quellen");
  expect(rows()[0]).toHaveTextContent("3 Stunden");
});

test("a wrong prop is told to the developer, and the table stays", async () => {
  await show(<Table pageSize={0} query={{ show: "late" }} />);
  expect(ids()).toHaveLength(4);
  expect(takeMistakes().join()).toMatch(/show: cannot use "late".*pageSize: cannot use "0"/);
});

test("renders on the server, and is put right after a late hydration", async () => {
  const element = <Table provider={{ snapshot: shop(), timeZone: undefined }} />;
  const container = document.body.appendChild(document.createElement("div"));
  container.innerHTML = renderToString(element);
  expect(button("Fresh 1")).toBeVisible();
  vi.setSystemTime(NOW + 5 * HOUR);
  const onRecoverableError = vi.fn();
  const root = await act(async () => hydrateRoot(container, element, { onRecoverableError }));
  expect(button("Fresh 0")).toBeVisible();
  expect(onRecoverableError).not.toHaveBeenCalled();
  act(() => root.unmount());
  container.remove();
});
