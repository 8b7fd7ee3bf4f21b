import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { launch } from "puppeteer-core";
import { freePort } from "./free-port.js";
import { findProgram, serverFolder, startServer } from "./server-process.js";

/** WebDriver's codes. */
const KEYS = { Tab: "\uE004", Enter: "\uE007", Escape: "\uE00C", " ": "\uE00D", Shift: "\uE008" };

/** One tab of a browser that Playwright cannot drive. Clicks and keys are real input. */
export interface Tab {
  goto(url: string, width: number): Promise<void>;
  /** The function runs in the page, and can use nothing but its argument. */
  run<Result, Argument>(
    script: (argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Result>;
  click(x: number, y: number): Promise<void>;
  /** Holds the keys down in order, and lets them go. */
  press(...keys: (keyof typeof KEYS)[]): Promise<void>;
  close(): Promise<void>;
}

/** A proxy that hangs up, so that a browser's own services reach nothing. Loopback bypasses it. */
async function startDeadEnd(): Promise<number> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

export async function launchFirefox(): Promise<Tab> {
  const proxyPort = await startDeadEnd();
  const browser = await launch({
    browser: "firefox",
    executablePath: findProgram("firefox-esr", "firefox-esr"),
    timeout: 240_000,
    extraPrefsFirefox: {
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": proxyPort,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": proxyPort,
      "network.proxy.allow_bypass": false,
      "network.proxy.failover_direct": false,
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
    },
  });
  const page = await browser.newPage();
  return {
    async goto(url, width) {
      await page.setViewport({ width, height: 700 });
      await page.goto(url);
    },
    run: (script, argument) => page.evaluate(script, argument),
    click: (x, y) => page.mouse.click(x, y),
    async press(...keys) {
      for (const key of keys) await page.keyboard.down(key);
      for (const key of keys) await page.keyboard.up(key);
    },
    close: () => browser.close(),
  };
}

/** Its toolbar keeps its window about this wide, so a narrower page goes in a frame. */
const NARROWEST_WINDOW_PX = 450;

/** WebKitGTK has no headless mode, so it gets a display of its own. */
export async function launchWebKit(): Promise<Tab> {
  const driverProgram = findProgram("WebKitWebDriver", "webkit2gtk-driver");
  const display = spawn(
    findProgram("Xvfb", "xvfb"),
    // It ends by itself when its last client has gone.
    ["-displayfd", "1", "-terminate", "10", "-nolisten", "tcp", "-screen", "0", "1280x900x24"],
    { stdio: ["ignore", "pipe", "ignore"] },
  );
  const [displayNumber] = await once(display.stdout, "data");
  const [port, proxyPort, folder] = [
    await freePort(),
    await startDeadEnd(),
    serverFolder("webkit"),
  ];

  async function send(method: string, path: string, body?: object) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${path}: ${value.error}: ${value.message}`);
    return value;
  }

  const driver = await startServer({
    program: "env",
    args: [
      `DISPLAY=:${Number(String(displayNumber))}`,
      `HOME=${folder}`,
      "NO_AT_BRIDGE=1",
      "WEBKIT_DISABLE_COMPOSITING_MODE=1",
      driverProgram,
      `--port=${port}`,
    ],
    folder,
    ping: () => send("GET", "/status"),
  });
  const proxy = `127.0.0.1:${proxyPort}`;
  const { sessionId } = await send("POST", "/session", {
    capabilities: {
      alwaysMatch: {
        proxy: { proxyType: "manual", httpProxy: proxy, sslProxy: proxy, noProxy: ["127.0.0.1"] },
      },
    },
  });
  const session = `/session/${sessionId}`;
  const act = (input: object) => send("POST", `${session}/actions`, { actions: [input] });

  return {
    async goto(url, width) {
      if (width >= NARROWEST_WINDOW_PX) {
        await send("POST", `${session}/window/rect`, { width, height: 740 });
        return send("POST", `${session}/url`, { url });
      }
      const frame = `<iframe src="${url}" width="${width}" height="500" style="position:fixed;inset:0;border:0"></iframe>`;
      await send("POST", `${session}/url`, { url: `data:text/html,${encodeURIComponent(frame)}` });
      await send("POST", `${session}/frame`, { id: 0 });
    },
    run: (script, argument) =>
      send("POST", `${session}/execute/sync`, {
        script: `return (${String(script)})(arguments[0])`,
        args: [argument ?? null],
      }),
    click: (x, y) =>
      act({
        type: "pointer",
        id: "mouse",
        actions: [
          { type: "pointerMove", x, y },
          { type: "pointerDown", button: 0 },
          { type: "pointerUp", button: 0 },
        ],
      }),
    press: (...keys) =>
      act({
        type: "key",
        id: "keyboard",
        actions: ["keyDown", "keyUp"].flatMap((type) =>
          keys.map((key) => ({ type, value: KEYS[key] })),
        ),
      }),
    async close() {
      try {
        await send("DELETE", session);
      } finally {
        await driver.stop();
        display.kill();
      }
    },
  };
}
