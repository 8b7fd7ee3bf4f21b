import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { renderToString } from "react-dom/server";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.js";
import { App } from "./app.js";

export const HOUR = 3_600_000;

/** Retries until a loaded machine has caught up. */
export const eventually = (read) => expect.poll(read, { timeout: 20_000 });

export const sendJson = (response, body) => response.end(JSON.stringify(body));

/** Builds the app with React's warnings on. */
export async function buildApp() {
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"development"' },
    build: {
      write: false,
      rolldownOptions: { input: fileURLToPath(new URL("client.tsx", import.meta.url)) },
    },
  });
  return {
    script: output.find(({ fileName }) => fileName.endsWith(".js")).code,
    styles: output.find(({ fileName }) => fileName.endsWith(".css")).source,
  };
}

/** `props` may be a function, called for each load. `site.answer` can be swapped at any time. */
export async function serveApp({ script, styles }, { props, answer, css = true }) {
  const site = { answer, polls: [], reports: [] };
  const server = createServer((request, response) => {
    if (request.url.startsWith("/report?")) {
      site.reports.push(request.url.split("?")[1]);
      return response.end();
    }
    if (request.url.startsWith("/api")) {
      site.polls.push(request);
      return site.answer(response);
    }
    if (request.url === "/app.js") {
      return response.writeHead(200, { "content-type": "text/javascript" }).end(script);
    }
    const given = typeof props === "function" ? props() : props;
    const body = renderToString(
      <body data-props={JSON.stringify(given)}>
        <main dangerouslySetInnerHTML={{ __html: renderToString(<App {...given} />) }} />
      </body>,
    );
    response.writeHead(200, {
      "content-type": "text/html; charset=utf-8",
      "set-cookie": "user=1",
    });
    response.end(
      `<!doctype html><meta name="viewport" content="width=device-width"><style>${css ? styles : ""}</style>` +
        `<script type="module" src="/app.js"></script>${body}`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function stop() {
    server.closeAllConnections();
    server.close();
  }
  return { site, url: `http://127.0.0.1:${server.address().port}/`, stop };
}

/** Gives a function that serves the app and opens it in Chromium. */
export function withSite() {
  let browser, app;

  beforeAll(async () => {
    app = await buildApp();
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async function open({ props, answer, context = {}, viewerTime, css = true }) {
    const { site, url, stop } = await serveApp(app, { props, answer, css });
    const page = await browser.newPage(context);
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => {
      // The browser itself logs each failed request.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
        complaints.push(message.text());
      }
    });
    onTestFinished(async () => {
      await page.close();
      stop();
      expect(complaints).toEqual([]);
    });

    if (viewerTime) await page.clock.install({ time: viewerTime });
    await page.goto(url);
    await page.waitForSelector(".hydrated", { state: "attached" });
    const badge = page.locator("#badge");
    return {
      site,
      browser,
      page,
      badge,
      banner: page.locator(".fk-banner"),
      text: () => badge.textContent(),
      status: () => badge.getAttribute("data-status"),
    };
  };
}
