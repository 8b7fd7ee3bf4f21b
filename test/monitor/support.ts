import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createMonitor } from "../../packages/monitor/index.js";
import { runtimeOf } from "../../packages/server/runtime.js";
import { instance, MINUTE, T0 } from "../server/support.js";

/** Sources whose newest record the test sets in `data`: an instant, an error or a function. */
export function world(sources, options = {}) {
  const clock = { now: T0 };
  const data = Object.fromEntries(Object.keys(sources).map((id) => [id, T0]));
  function read(id) {
    if (data[id] instanceof Error) throw data[id];
    return typeof data[id] === "function" ? data[id]() : data[id];
  }
  const readable = Object.entries(sources).map(([id, source]) => [
    id,
    source.column ? source : { read: () => read(id), ...source },
  ]);

  /** A process of its own, on the same data, clock and store. */
  function boot(monitorOptions = {}, more = {}) {
    const all = { sources: Object.fromEntries(readable), wait: "20s", ...options, ...more };
    const { freshness, errors } = instance(all, clock);
    const alerts = [];
    const collect = (alert) => void alerts.push(alert);
    const monitor = createMonitor(freshness, { notify: collect, ...monitorOptions });
    /** One pass, this many minutes after the start. */
    function at(minutes) {
      clock.now = T0 + minutes * MINUTE;
      return monitor.runOnce();
    }
    async function through(first, last, beforeEach = (_minute) => {}) {
      for (let minute = first; minute <= last; minute++) {
        beforeEach(minute);
        await at(minute);
      }
    }
    /** A reload, after which only these sources are left. */
    const keepOnly = (...ids) =>
      runtimeOf(freshness).define({
        name: "shop",
        ...all,
        sources: Object.fromEntries(readable.filter(([id]) => ids.includes(id))),
      });
    const told = () => summary(alerts);
    return { freshness, monitor, errors, alerts, at, through, keepOnly, told };
  }
  const load = (id, minute) => (data[id] = T0 + minute * MINUTE);
  return { clock, data, boot, load };
}

/** Such as `"opened a,b at 61"`, in minutes after the start. */
export function summary(alerts) {
  return alerts.map(({ kind, incidents, at }) => {
    const ids = incidents
      .map(({ source, tenant }) => source.id + (tenant ? `/${tenant}` : ""))
      .join();
    return `${kind} ${ids} at ${(Date.parse(at) - T0) / MINUTE}`;
  });
}

/** A notifier that fails for the alerts that `refuses` picks. */
export function mailbox(id, refuses = (_alert) => false) {
  const alerts = [];
  function notifier(alert) {
    if (notifier.refuses(alert)) throw new Error("refused");
    alerts.push(alert);
  }
  return Object.assign(notifier, { id, refuses, alerts, told: () => summary(alerts) });
}
export const always = () => true;
export const never = () => false;

/** An HTTP server on loopback that lists its requests, and lasts as long as the test. */
export async function receiver(answer = (response, _request) => response.end("ok")) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => null);
    if (body === null) return;
    const request = { path: incoming.url, headers: incoming.headers, body, json: JSON.parse(body) };
    requests.push(request);
    answer(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
