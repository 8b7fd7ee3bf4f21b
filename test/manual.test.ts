import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseDocument } from "yaml";
import { parseMonitor } from "../packages/cli/config/monitor.js";
import { withProject } from "../packages/cli/config/project.js";
import { parseSettings } from "../packages/cli/serve/settings.js";
import { Terminal } from "../packages/cli/terminal/terminal.js";
import { diagnose, REASONS } from "../packages/server/problems.js";
import { readPages, samplesOf } from "../scripts/doc-samples.js";
import { workspace } from "./cli/support.js";

const pages: Record<string, string> = readPages();

test("the page on unknown has every reason, in the server's own words", () => {
  const sections = pages["docs/why-unknown.md"].split(/^### /m).slice(1);
  const documented = sections.map((section) => {
    const [reason, quote, next] = section.split("\n\n").map((text) => text.replace(/\s+/g, " "));
    const fix = /^\*\*Fix:\*\* (.*)/.exec(next)?.[1].replaceAll("\\", "") ?? null;
    return { reason, meaning: quote.replace("> ", ""), fix };
  });
  expect(documented).toEqual(REASONS.map((reason) => diagnose(reason)));
});

test("every reason has a fix, unless nothing is wrong", () => {
  const unfixed = REASONS.filter((reason) => diagnose(reason).fix === null);
  expect(unfixed).toEqual(["checking", "first-load", "paused"]);
});

function anchorsOf(path: string) {
  return (readFileSync(path, "utf8").match(/^#+ .*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link leads to a file and a heading that exist", () => {
  const others = ["CHANGELOG.md", "CONTRIBUTING.md", "examples/demo/README.md"];
  const links = [...Object.keys(pages), ...others].flatMap((page) =>
    Array.from(readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link]) => ({
      page,
      link,
    })),
  );
  const broken = links.filter(({ page, link }) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(0);
  expect(broken).toEqual([]);
});

const yaml = Object.entries(pages).flatMap(([page, text]) => samplesOf(page, text, ["yaml"]));
const configs = yaml.filter(({ code }) => code.startsWith("# freshness.yml"));

test("the manual's YAML parses, and some of it is a config", () => {
  expect(yaml.flatMap(({ code }) => parseDocument(code).errors)).toEqual([]);
  expect(configs.length).toBeGreaterThan(0);
});

test.each(configs)("the config at $page:$fenceLine loads", async ({ code }) => {
  // The monitor is never started, so nothing is sent.
  const env = {
    DATABASE_URL: "sqlite:app.db",
    SLACK_URL: "http://127.0.0.1/slack",
    HOOK_URL: "http://127.0.0.1/hook",
    HOOK_SECRET: "a-secret-for-the-hook",
    FRESHNESS_READ_TOKEN: "a-token-for-reading",
    FRESHNESS_WRITE_TOKEN: "a-token-for-writing",
  };
  const written: string[] = [];
  const output = { write: (text: string) => written.push(text) };
  const cwd = workspace({ "freshness.yml": code }).folder;
  const host = { cwd, env, stdout: output, stderr: output, untilStopped: async () => {} };
  const context = { host, terminal: new Terminal(host) };
  await withProject(context, { store: "none" }, async (project) => {
    parseSettings(project.file.option("serve"), {}, context);
    parseMonitor(project, context.terminal);
  });
  expect(written).toEqual([]);
});
