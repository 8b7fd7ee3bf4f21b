import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import tailwind from "@tailwindcss/vite";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/chromium.js";
import { eventually } from "./site.js";

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

const guide = readFileSync(local("../../../docs/guides/match-your-design.md"), "utf8");
const [imports, ...themes] = [...guide.matchAll(/```css\n([^`]+)```/g)].map(([, css]) => css);

/** The colours of shadcn/ui's neutral theme that the guide's CSS reads. */
const APP_THEME = `
  :root {
    --background: oklch(1 0 0); --foreground: oklch(0.145 0 0); --radius: 0.625rem;
    --popover: oklch(1 0 0); --popover-foreground: oklch(0.145 0 0);
    --destructive: oklch(0.577 0.245 27.325);
  }
  .dark {
    --background: oklch(0.145 0 0); --foreground: oklch(0.985 0 0);
    --popover: oklch(0.205 0 0); --popover-foreground: oklch(0.985 0 0);
    --destructive: oklch(0.704 0.191 22.216);
  }
  body { background: var(--background); color: var(--foreground) }`;

let browser, script, styles;

beforeAll(async () => {
  const sheet = local("guide.css");
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    root: local("."),
    resolve: { alias: { "freshness-kit/styles.css": local("../../../packages/react/styles.css") } },
    plugins: [
      {
        name: "guide",
        resolveId: (id) => (id === sheet ? id : null),
        load: (id) => (id === sheet ? imports : null),
      },
      tailwind(),
    ],
    build: { write: false, rolldownOptions: { input: [local("design-app.tsx"), sheet] } },
  });
  script = output.find(({ name }) => name === "design-app").code;
  styles = output.find(({ fileName }) => fileName.endsWith(".css")).source;
  browser = await launchChromium();
});
afterAll(() => browser?.close());

async function open(theme = "", mode = "light") {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.setContent(`<!doctype html><body class="${mode}"><main></main>`);
  for (const content of [styles, APP_THEME + theme]) await page.addStyleTag({ content });
  await page.addScriptTag({ content: script, type: "module" });
  await page.waitForSelector("#all");
  return page;
}

const style = (locator, name) =>
  locator.evaluate((element, key) => getComputedStyle(element)[key], name);

/** Runs in the page: each visible text with its contrast, from its colours as they are painted. */
function contrasts() {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  function luminanceAfter(colour, opacity = 1) {
    Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  const hasText = ({ childNodes }) => [...childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("main *")]
    .filter((element) => hasText(element) && element.checkVisibility())
    .map((element) => {
      const layers = [];
      for (let at = element; at; at = at.parentElement) layers.unshift(getComputedStyle(at));
      const behind = layers.map((layer) => luminanceAfter(layer.backgroundColor)).at(-1);
      const opacity = layers.reduce((product, layer) => product * layer.opacity, 1);
      const ink = luminanceAfter(layers.at(-1).color, opacity);
      return { text: element.textContent, ratio: Math.max(ink / behind, behind / ink) };
    });
}

test.each(["light", "dark"])(
  "all text has a contrast of 4.5:1 in %s mode, by default and in each theme of the guide",
  async (mode) => {
    expect(themes).not.toEqual([]);
    for (const theme of ["", ...themes]) {
      const page = await open(theme, mode);
      await page.click("#all");
      await page.getByRole("dialog").waitFor();
      const all = await page.evaluate(contrasts);
      expect(all.length).toBeGreaterThan(80);
      expect(all.filter(({ ratio }) => !(ratio >= 4.5))).toEqual([]);
    }
  },
);

test("Tailwind's classes win over ours, and its reset does not", async () => {
  const page = await open();
  expect(await page.locator("#hidden").isVisible()).toBe(false);
  expect(await style(page.locator("#square"), "borderRadius")).toBe("0px");
  expect(await style(page.locator("#square"), "padding")).toBe("16px");
  expect(await style(page.locator("#all"), "backgroundColor")).toBe("rgb(220, 38, 38)");
});

test.each(["#ours", "#own"])(
  "in a Radix dialog, one Escape closes only the details of %s, and the next the dialog",
  async (id) => {
    const page = await open();
    await page.getByText("Open the report").click();
    const counts = () =>
      Promise.all(
        ["Report", "Data freshness"].map((name) => page.getByRole("dialog", { name }).count()),
      );
    await page.click(id);
    await eventually(counts).toEqual([1, 1]);
    await page.keyboard.press("Escape");
    await eventually(counts).toEqual([1, 0]);
    expect(await page.evaluate(() => `#${document.activeElement.id}`)).toBe(id);
    await page.keyboard.press("Escape");
    await eventually(counts).toEqual([0, 0]);
  },
);

test("the app's own badge has only its own look, and opens the details beside it", async () => {
  const page = await open();
  await page.getByText("Open the report").click();
  const own = page.locator("#own");
  const details = page.locator(".fk-details");
  expect(await style(own, "fontStyle")).toBe("italic");
  expect(await style(own, "backgroundColor")).toBe("rgba(0, 0, 0, 0)");
  for (const toggle of [() => own.click(), () => own.press("Space")]) {
    await toggle();
    const [box, anchor] = [await details.boundingBox(), await own.boundingBox()];
    const gap = Math.max(box.y - anchor.y - anchor.height, anchor.y - box.y - box.height);
    expect(gap).toBeCloseTo(6, 0);
    await toggle();
    await eventually(() => details.count()).toBe(0);
  }
});
