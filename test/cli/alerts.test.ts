import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { eventually, shop } from "./support.js";

/** A webhook that answers with one status, and the bodies that it was sent. */
async function hook(status = 200) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    response.writeHead(status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/secret-path`, bodies };
}

const monitorOf = (rest, team) => `monitor:
  every: 100ms
  notify: { webhook: "${rest.url}" }
  owners: { data-eng: [{ webhook: "${team.url}" }] }`;

test("test-alert sends one alert to each notifier, and none for the sources that are late", async () => {
  const hooks = [await hook(), await hook()];
  const { cli, path } = shop(monitorOf(...hooks));
  const { code, stdout } = await cli("test-alert");
  expect([code, stdout.match(/✓ sent/g).length]).toEqual([0, 2]);
  for (const { bodies } of hooks) {
    expect(bodies.map((body) => JSON.parse(body).kind)).toEqual(["test"]);
  }
  expect(existsSync(path(".freshness"))).toBe(false);
});

test("test-alert names the notifier that refuses, but not its address, and tries the rest", async () => {
  const [refusing, team] = [await hook(401), await hook()];
  const { cli } = shop(monitorOf(refusing, team));
  const { code, stdout, stderr } = await cli("test-alert");
  expect([code, team.bodies.length]).toEqual([1, 1]);
  expect(stdout).toMatch(/✗ failed +notify.*401/);
  expect(stdout + stderr).not.toContain("secret-path");
  expect(JSON.parse((await cli("test-alert --json")).stdout).results).toContainEqual({
    notifier: "owners.data-eng.0",
    error: null,
  });
});

test("test-alert does not succeed where there is nobody to tell", async () => {
  expect(await shop().cli("test-alert")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("there is no notifier"),
  });
});

test("alerts link to the source at serve.url", async () => {
  const rest = await hook();
  await shop(`${monitorOf(rest, rest)}\nserve: { url: "https://ops.example.com/data" }`).serve();
  await eventually(() =>
    expect(rest.bodies.join()).toContain("https://ops.example.com/data/?source=old"),
  );
});
