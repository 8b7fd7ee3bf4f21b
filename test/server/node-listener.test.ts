import { once } from "node:events";
import { createServer } from "node:http";
import express from "express";
import { describe, expect, onTestFinished, test } from "vitest";
import { createHandler, toNodeListener } from "../../packages/server/index.js";
import { instance, iso, memory, T0 } from "./support.js";

async function serve(mount) {
  const { freshness } = instance({
    database: memory().database,
    sources: { orders: { sla: "2h", label: "注文" } },
  });
  await freshness.setup();
  const handler = createHandler(freshness, {
    authorize: (request, { action }) =>
      action === "read" || request.headers.get("x-key") === "open",
  });
  const server = createServer(mount(handler)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/api/freshness`;
  const post = (body, key = "open") =>
    fetch(`${url}/v1/datasets/orders/loads`, {
      method: "POST",
      body,
      headers: { "x-key": key, "content-type": "application/json" },
    });
  return { url, post };
}

describe.each([
  ["node:http", toNodeListener],
  ["a wrapped handler", (handler) => toNodeListener((request) => handler(request))],
  ["Express", (handler) => express().use("/api/freshness", toNodeListener(handler))],
  [
    "Express behind a body parser",
    (handler) => express().use(express.json({ limit: "9mb" }), toNodeListener(handler)),
  ],
])("in %s", (_, mount) => {
  test("a posted load shows in the snapshot", async () => {
    const { url, post } = await serve(mount);
    const body = JSON.stringify({ asOf: iso(T0) });
    expect([(await post(body, "wrong")).status, (await post(body)).status]).toEqual([403, 200]);
    const response = await fetch(`${url}?sources=orders`);
    expect(response.headers.get("cache-control")).toBe("no-store");
    expect(await response.json()).toMatchObject({ status: "fresh", sources: [{ label: "注文" }] });
  });

  test("a body over the limit is refused, and the server goes on", async () => {
    const { url, post } = await serve(mount);
    expect((await post(JSON.stringify({ asOf: "x".repeat(40_000) }))).status).toBe(413);
    expect((await fetch(url)).status).toBe(200);
  });
});
