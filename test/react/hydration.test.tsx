import { act } from "@testing-library/react";
import { lazy, Suspense } from "react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider } from "../../packages/react/index.js";
import {
  badge,
  banner,
  fakeServer,
  HOUR,
  NOW,
  Page,
  pass,
  status,
  withFakeTime,
} from "./harness.js";

withFakeTime();

/** Renders now, and hydrates five hours later. Gives the server's HTML. */
async function hydrateLater(element, clientElement = element) {
  const html = renderToString(element);
  const container = document.body.appendChild(document.createElement("div"));
  container.innerHTML = html;
  vi.setSystemTime(NOW + 5 * HOUR);
  const onRecoverableError = vi.fn();
  const root = await act(async () => hydrateRoot(container, clientElement, { onRecoverableError }));
  onTestFinished(() => {
    act(() => root.unmount());
    container.remove();
    expect(onRecoverableError).not.toHaveBeenCalled();
  });
  return html;
}

test("old HTML hydrates without a warning and then tells the truth", async () => {
  const html = await hydrateLater(<Page snapshot={fakeSnapshot("fresh")} />);
  expect(html).toContain("Updated 4 minutes ago");
  expect([status(), badge().textContent]).toEqual(["stale", "Stale · Updated 5 hours ago"]);
  expect(banner()).toBeVisible();
});

test("a lone badge renders on the server and is put right after hydration", async () => {
  const html = await hydrateLater(<FreshnessBadge asOf={NOW} sla="2h" />);
  expect(html).toContain("Updated just now");
  expect([status(), badge().textContent]).toEqual(["stale", "Stale · Updated 5 hours ago"]);
});

test("a lone badge with custom markup hydrates too", async () => {
  await hydrateLater(
    <FreshnessBadge asOf={NOW} sla="2h">
      {({ state }) => (state === "fresh" ? <i>ok</i> : <b>old</b>)}
    </FreshnessBadge>,
  );
  expect(badge().innerHTML).toBe("<b>old</b>");
});

test("a part that hydrates after the first poll still matches its HTML", async () => {
  const server = fakeServer();
  const props = { snapshot: server.snapshot(), fetcher: server.fetcher, onNewData: () => true };
  const Custom = () => <FreshnessBadge>{({ ageText }) => <i>{ageText}</i>}</FreshnessBadge>;
  let arrive;
  const Late = lazy(() => new Promise((resolve) => (arrive = resolve)));
  const page = (Part) => (
    <FreshnessProvider {...props}>
      <Suspense>
        <Part />
      </Suspense>
    </FreshnessProvider>
  );
  server.load();
  await hydrateLater(page(Custom), page(Late));
  await pass();
  await act(async () => arrive({ default: Custom }));
  expect(badge().textContent).toBe("just now");
});

test("the server names the zone that it assumes, and starts no timer or request", () => {
  const { fetcher } = fakeServer();
  const snapshot = fakeSnapshot({ a: { age: "2d", dueAt: "2026-06-15T06:00:00Z" } });
  expect(renderToString(<Page snapshot={snapshot} fetcher={fetcher} />)).toContain(
    "due at 06:00 UTC",
  );
  expect(vi.getTimerCount()).toBe(0);
  expect(fetcher).not.toHaveBeenCalled();
});
