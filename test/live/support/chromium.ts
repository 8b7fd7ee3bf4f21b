import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Browser } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Starts the browser named by `CHROMIUM`, or the first one on `PATH`. The caller closes it. */
export function launchChromium(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ||
    (process.env.PATH ?? "")
      .split(delimiter)
      .flatMap((directory) => NAMES.map((name) => join(directory, name)))
      .find((path) => existsSync(path));
  if (!executablePath) {
    throw new Error("No Chromium on PATH: install it, or set CHROMIUM to the browser's path");
  }
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
