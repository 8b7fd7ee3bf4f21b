import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { createHandler, toNodeListener } from "../../dist/server/index.js";
import { support } from "../support.js";
import { bundle } from "./bundle.js";

export const ENDPOINT = "/api/freshness";
export const BASELINE = "the hand-made badge";
export const LABELS = ["react-timeago", "timeago-react", "relative-time-element"];

/** A page in a process of its own, with its snapshot fetched and nothing mounted yet. */
async function openPage(browser, { script, styles }, freshness) {
  const api = toNodeListener(createHandler(freshness, { public: true }));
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
    mount: (name, options) => page.evaluate((args) => window.mount(...args), [name, options]),
    type: (selector, text) => page.locator(selector).pressSequentially(text),
    /** By default, all that the main thread has done: script, style, layout and paint. */
    async cpuMs(metric = "TaskDuration") {
      const { metrics } = await devtools.send("Performance.getMetrics");
      return 1000 * metrics.find(({ name }) => name === metric).value;
    },
    async close() {
      await page.close();
      server.close().closeAllConnections();
    },
  });
}

/** Runs a generator that opens tabs, each on an instance of its own choosing, in one Chromium. */
export async function* withTabs(work) {
  const built = await bundle("page.jsx");
  const browser = await (await support("chromium")).launchChromium();
  try {
    yield* work((freshness) => openPage(browser, built, freshness), browser);
  } finally {
    await browser.close();
  }
}

/** The main thread's CPU time for mounting a contender on a new page. */
export async function mountingMs(open, freshness, name, options) {
  const tab = await open(freshness);
  const beforeMs = await tab.cpuMs();
  assert.equal(await tab.mount(name, options), options.count);
  const spentMs = (await tab.cpuMs()) - beforeMs;
  await tab.close();
  return spentMs;
}
