import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import express from "express";
import Fastify from "fastify";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createHandler, toNodeListener } from "../../../packages/server/index.js";
import { instance, iso, memory, T0 } from "../support.js";

const LOAD = JSON.stringify({ asOf: iso(T0) });
const GLOBALS = [Request, Response];

const hasKey = (request, { action }) =>
  action === "read" || request.headers.get("x-key") === "open";

async function serve(mount, authorize = hasKey) {
  const { freshness } = instance({
    database: memory().database,
    sources: { orders: { sla: "2h", label: "注文" }, api: { sla: "2h", read: () => iso(T0) } },
  });
  await freshness.setup();
  const listener = await mount(createHandler(freshness, { authorize }));
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/api/freshness`;
  const post = (body, headers = {}, id = "orders") =>
    fetch(`${url}/v1/datasets/${id}/loads`, {
      method: "POST",
      body,
      duplex: "half",
      headers: { "x-key": "open", "content-type": "application/json", ...headers },
    });
  return { url, post };
}

const behind = (parser) => (handler) => express().use(parser, toNodeListener(handler));

const inFastify =
  (toRoute = toNodeListener) =>
  async (handler) => {
    const app = Fastify();
    app.addHook("onRequest", async (_, reply) => void reply.header("x-plugin", "ran"));
    app.all("/api/freshness*", toRoute(handler));
    await app.ready();
    return (request, response) => app.routing(request, response);
  };

describe.each([
  ["node:http", toNodeListener],
  ["a wrapped handler", (handler) => toNodeListener((request) => handler(request))],
  ["Express", (handler) => express().use("/api/freshness", toNodeListener(handler))],
  ["Express behind json()", behind(express.json({ limit: "9mb" }))],
  ["Express behind text()", behind(express.text({ type: "*/*" }))],
  ["Express behind raw()", behind(express.raw({ type: "*/*" }))],
  ["Express behind urlencoded()", behind(express.urlencoded())],
  ["Fastify", inFastify()],
])("in %s", (_, mount) => {
  test("a posted load shows in the snapshot", async () => {
    const { url, post } = await serve(mount);
    expect((await post(LOAD, { "x-key": "wrong" })).status).toBe(403);
    expect((await post(LOAD)).status).toBe(200);
    const response = await fetch(`${url}?sources=orders`);
    expect(response.headers.get("cache-control")).toBe("no-store");
    expect(await response.json()).toMatchObject({ status: "fresh", sources: [{ label: "注文" }] });
  });

  test("a probed source needs no body", async () => {
    const { url } = await serve(mount);
    const init = { method: "POST", headers: { "x-key": "open" } };
    expect((await fetch(`${url}/v1/datasets/api/loads`, init)).status).toBe(200);
  });

  test("a body over the limit is refused, also in chunks, and the server goes on", async () => {
    const { url, post } = await serve(mount);
    const large = JSON.stringify({ asOf: "x".repeat(40_000) });
    expect((await post(large)).status).toBe(413);
    expect((await post(new Blob([large]).stream())).status).toBe(413);
    expect((await post(new Blob([LOAD]).stream())).status).toBe(200);
    expect((await fetch(url)).status).toBe(200);
  });
});

test("the limit holds for a body that a parser has inflated", async () => {
  const { post } = await serve(behind(express.json()));
  const body = gzipSync(JSON.stringify({ asOf: "x".repeat(40_000) }));
  expect((await post(body, { "content-encoding": "gzip" })).status).toBe(413);
});

test("JSON that a form parser has taken apart is refused with the cause, once authorized", async () => {
  const { post } = await serve(behind(express.urlencoded()));
  const asForm = { "content-type": "application/x-www-form-urlencoded" };
  expect((await post(LOAD, { ...asForm, "x-key": "wrong" })).status).toBe(403);
  const response = await post(LOAD, asForm);
  expect([response.status, (await response.json()).error.message]).toEqual([
    415,
    expect.stringMatching(/express.urlencoded.*Content-Type: application\/json/),
  ]);
});

test("a body that was read and not handed over is named as the cause", async () => {
  const withRaw = (handler) => {
    const listener = toNodeListener(handler);
    return (request, reply) => listener(request.raw, reply.hijack().raw);
  };
  const { url, post } = await serve(inFastify(withRaw));
  expect((await (await post(LOAD)).json()).error).toEqual({
    code: "body-already-read",
    message: expect.stringContaining("Under Fastify, give the listener request and reply"),
  });
  expect((await fetch(url)).status).toBe(200);
});

test("headers that Fastify's plugins have set are sent", async () => {
  const { url } = await serve(inFastify());
  expect((await fetch(url)).headers.get("x-plugin")).toBe("ran");
});

test("authorize gets a request that it can copy, and the globals stay as they were", async () => {
  const copies = (request) => new Request(request).headers.get("x-key") === "open";
  const { url } = await serve(toNodeListener, copies);
  expect((await fetch(url, { headers: { "x-key": "open" } })).status).toBe(200);
  expect([Request, Response]).toEqual(GLOBALS);
});

test("an answer that another middleware gave meanwhile stands", async () => {
  const logged = vi.spyOn(console, "error");
  onTestFinished(() => logged.mockRestore());
  const authorize = vi.fn(hasKey);
  const timeout = (_, response, next) => {
    next();
    response.status(504).end("too slow");
  };
  const { url } = await serve(behind(timeout), authorize);
  for (const turn of [1, 2]) {
    expect(await (await fetch(url)).text()).toBe("too slow");
    await vi.waitFor(() => expect(authorize).toHaveBeenCalledTimes(turn));
  }
  expect(logged).not.toHaveBeenCalled();
});
