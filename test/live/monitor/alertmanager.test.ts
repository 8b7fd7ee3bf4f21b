import { expect, onTestFinished, test } from "vitest";
import { alertmanager } from "../../../packages/monitor/index.js";
import { receiver, world } from "../../monitor/support.js";
import { startAlertmanager } from "../support/prometheus.js";

const PATIENTLY = { timeout: 60_000 };

async function started() {
  const hook = await receiver();
  const server = await startAlertmanager(hook.url);
  onTestFinished(() => server.stop());
  const firing = async () => (await fetch(`${server.url}/api/v2/alerts`)).json();
  const passedOn = () =>
    hook.requests.map(({ json }) => `${json.status} ${json.commonLabels.severity}`);
  return { server, firing, passedOn, ...world({ orders: { sla: "1h", owner: "data-eng" } }) };
}

test("an incident fires, changes its severity and resolves", async () => {
  const { server, firing, passedOn, boot, load } = await started();
  const { at, errors } = boot({
    notify: alertmanager({ url: server.url, labels: { env: "test" } }),
  });
  await at(61);
  expect(await firing()).toMatchObject([
    {
      labels: { alertname: "DataFreshness", source: "orders", owner: "data-eng", env: "test" },
      annotations: { summary: expect.stringContaining("orders is late") },
    },
  ]);
  await expect.poll(passedOn, PATIENTLY).toEqual(["firing warning"]);
  await at(91);
  expect(await firing()).toMatchObject([{ labels: { severity: "critical" } }]);
  await expect.poll(passedOn, PATIENTLY).toHaveLength(3);
  load("orders", 100);
  await at(100);
  expect(await firing()).toEqual([]);
  await expect
    .poll(() => passedOn().sort(), PATIENTLY)
    .toEqual(["firing critical", "firing warning", "resolved critical", "resolved warning"]);
  expect(errors).toEqual([]);
});

test("every check renews an open incident, also after Alertmanager has lost it", async () => {
  const { server, firing, boot } = await started();
  const { at } = boot({ notify: alertmanager(server.url) });
  await at(61);
  const [{ endsAt }] = await firing();
  await at(62);
  expect(Date.parse((await firing())[0].endsAt)).toBeGreaterThan(Date.parse(endsAt));
  await server.restart();
  expect(await firing()).toEqual([]);
  await at(63);
  expect(await firing()).toHaveLength(1);
});
