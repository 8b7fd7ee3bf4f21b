import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { createHandler, toNodeListener } from "../../dist/server/index.js";
import { mixedAges } from "../browser/ages.js";
import { bundle } from "../browser/bundle.js";
import { takeTurns } from "../measure.js";
import { atMost, faster, within } from "../results.js";
import { support } from "../support.js";

const ENDPOINT = "/api/freshness";
const BASELINE = "`useQuery` and `setInterval`";
const LABELS = ["react-timeago", "timeago-react", "relative-time-element"];
const IDLE_MS = 120_000;
const POLL_MS = 15_000;

/** A page in a process of its own, with its snapshot fetched and nothing mounted yet. */
async function openPage(browser, { script, styles }, freshness) {
  const api = toNodeListener(createHandler(freshness));
  const tab = { requests: 0 };
  const server = createServer((request, response) => {
    if (request.url.startsWith(ENDPOINT)) {
      tab.requests++;
      api(request, response);
    } else if (request.url === "/page.js") {
      response.writeHead(200, { "content-type": "text/javascript" }).end(script);
    } else {
      response.end(
        `<!doctype html><meta charset="utf-8"><style>${styles}</style><script type="module" src="/page.js"></script>`,
      );
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.evaluate((endpoint) => window.fetchSnapshot(endpoint), ENDPOINT);
  return Object.assign(tab, {
    mount: (name, endpoint) => page.evaluate((args) => window.mount(...args), [name, endpoint]),
    /** All that the main thread has done: script, style, layout and paint. */
    async cpuMs() {
      const { metrics } = await devtools.send("Performance.getMetrics");
      return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
    },
    async close() {
      await page.close();
      server.close().closeAllConnections();
    },
  });
}

async function mounting(open) {
  const freshness = mixedAges(10_000);
  const sample = (name) => async () => {
    const tab = await open(freshness);
    const beforeMs = await tab.cpuMs();
    assert.equal(await tab.mount(name), 10_000);
    const spentMs = (await tab.cpuMs()) - beforeMs;
    await tab.close();
    return spentMs;
  };
  const names = ["ours", "ours, standalone", BASELINE, ...LABELS];
  const ms = await takeTurns(Object.fromEntries(names.map((name) => [name, sample(name)])), {
    turns: 5,
  });
  const work = "mounting 10,000 badges";
  return [
    faster(work, ms.ours, [BASELINE, ms[BASELINE]], 2),
    ...LABELS.map((name) => within(work, ms.ours, [name, ms[name]])),
    faster("mounting 10,000 standalone badges", ms["ours, standalone"], [BASELINE, ms[BASELINE]]),
  ];
}

/** The pages idle side by side, since CPU time does not depend on what else runs. */
async function idling(open, underAMinute) {
  const names = ["ours", "ours, standalone", ...LABELS];
  const spent = await Promise.all(
    names.map(async (name, at) => {
      await sleep(3000 * at);
      const tab = await open(mixedAges(1000, { underAMinute }));
      assert.equal(await tab.mount(name, ENDPOINT), 1000);
      await sleep(2000);
      const [beforeMs, requests] = [await tab.cpuMs(), tab.requests];
      await sleep(IDLE_MS);
      const result = { ms: (await tab.cpuMs()) - beforeMs, requests: tab.requests - requests };
      await tab.close();
      return result;
    }),
  );
  const [ours, standalone, ...peers] = spent;
  const ranked = peers.map(({ ms }, at) => [LABELS[at], ms]).sort((a, b) => a[1] - b[1]);
  const work = `1,000 badges idle for 2 minutes${underAMinute ? "" : ", none under a minute"}`;
  return [
    ...ranked.map((peer, at) =>
      within(work, ours.ms, peer, underAMinute && at === 0 ? 0.2 : undefined),
    ),
    within(`${work}, standalone`, standalone.ms, ranked[0]),
    atMost(`${work}, requests`, ours.requests, IDLE_MS / POLL_MS),
  ];
}

export async function run() {
  const built = await bundle("page.jsx");
  const browser = await (await support("chromium")).launchChromium();
  const open = (freshness) => openPage(browser, built, freshness);
  try {
    return [
      ...(await mounting(open)),
      ...(await idling(open, true)),
      ...(await idling(open, false)),
    ];
  } finally {
    await browser.close();
  }
}
