import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { startPostgres, type PostgresServer } from "../live/support/postgres.js";
import { createProject, install, pinned, run } from "./support/project.js";

const CONSUMER = "test/package/consumer";
const APP_PACKAGES = pinned("react", "react-dom", "@tanstack/react-query", "pg");
const ENTRIES = Object.entries(manifest.exports)
  .filter(([, target]) => (typeof target === "string" ? target : target.default).endsWith(".js"))
  .map(([path]) => manifest.name + path.slice(1));

let postgres: PostgresServer;

beforeAll(async () => {
  postgres = await startPostgres();
});

afterAll(() => postgres?.stop());

async function expectMainJob(project: string) {
  const { snapshot, answer, html } = JSON.parse(
    await run(project, "node", "main-job.js", postgres.url),
  );
  expect(snapshot).toMatchObject({ dashboard: "sales", status: "stale", worst: "inventory" });
  expect(answer).toMatchObject({ status: "fresh", sources: [{ id: "orders" }] });
  expect(html).toMatch(/fk-banner[^>]*data-status="stale".*inventory.*5 hours ago.*logistics/);
  expect(html).toMatch(/<button[^>]*data-status="fresh"[^>]*>Updated \d+ minutes ago/);
}

/** The limit is on the files' own bytes. Blocks depend on the file system, so they are only told. */
function expectSmallInstall(project: string) {
  const modules = join(project, "node_modules");
  const peers = Object.keys(manifest.peerDependencies);
  expect(peers.filter((name) => existsSync(join(modules, name)))).toEqual([]);
  const all = readdirSync(modules, { recursive: true, encoding: "utf8" }).map((name) =>
    lstatSync(join(modules, name)),
  );
  const files = all.filter((stats) => stats.isFile());
  const sizeMb = files.reduce((sum, { size }) => sum + size, 0) / 1e6;
  const blocksMb = all.reduce((sum, { blocks }) => sum + blocks * 512, 0) / 1e6;
  console.log(
    `${sizeMb.toFixed(1)} MB in ${files.length} files, ${blocksMb.toFixed(1)} MB in disk blocks`,
  );
  expect(sizeMb).toBeLessThanOrEqual(16);
}

describe("from a tarball, without peers", () => {
  let project: string;

  beforeAll(async () => {
    project = createProject(CONSUMER);
    await install(project, "--legacy-peer-deps", inject("tarball"));
  });

  const isInstalled = (name: string) => existsSync(join(project, "node_modules", name));

  async function expectQuietImport(entry: string) {
    // Anything that the import prints makes this unreadable, and a process kept alive never gets here.
    const { exported, effects } = JSON.parse(
      await run(project, "node", "import-effects.js", entry),
    );
    expect(exported).not.toEqual([]);
    expect(effects).toEqual([]);
  }

  test("the install is within 16 MB", () => expectSmallInstall(project));

  test("every file that the manifest names is there", () => {
    const targets = Object.values(manifest.exports).flatMap((target) =>
      typeof target === "string" ? target : Object.values(target),
    );
    expect(targets.filter((path) => !isInstalled(join(manifest.name, path)))).toEqual([]);
  });

  test("the command runs", async () => {
    const printed = await run(project, "node_modules/.bin/freshness-kit", "--version");
    expect(printed.trim()).toBe(manifest.version);
  });

  test.each(ENTRIES.filter((entry) => entry !== manifest.name))(
    "importing %s needs no driver and no React, and does nothing",
    expectQuietImport,
  );

  test("importing the components needs only React and TanStack Query, and does nothing", async () => {
    await install(project, "--legacy-peer-deps", ...pinned("react", "@tanstack/react-query"));
    await expectQuietImport(manifest.name);
  });

  test("an import with effects would be noticed", async () => {
    const noisy = "data:text/javascript,globalThis.leak=1;setInterval(()=>{},9).unref()";
    const { effects } = JSON.parse(await run(project, "node", "import-effects.js", noisy));
    expect(effects).toEqual(["Timeout", "leak"]);
  });
});

describe("from a tarball, in an app", () => {
  let project: string;

  beforeAll(async () => {
    project = createProject(CONSUMER);
    const types = pinned("typescript", "@types/node", "@types/react", "@types/pg");
    await install(project, inject("tarball"), ...APP_PACKAGES, ...types);
    const everyEntry = ENTRIES.map((entry, index) => `export * as entry${index} from "${entry}";`);
    writeFileSync(join(project, "entries.ts"), everyEntry.join("\n"));
  });

  test("the main job runs", () => expectMainJob(project));

  test.each([
    { module: "nodenext", moduleResolution: "nodenext" },
    { module: "esnext", moduleResolution: "bundler" },
  ])(
    "strict TypeScript infers ids and refuses misspelt ones, under $moduleResolution",
    async (resolution) => {
      const compilerOptions = {
        ...resolution,
        target: "es2022",
        jsx: "react-jsx",
        types: ["node"],
        strict: true,
        exactOptionalPropertyTypes: true,
        noUncheckedIndexedAccess: true,
        // Our declarations are checked too, with all but one of the drivers missing.
        skipLibCheck: false,
        declaration: true,
        outDir: "out",
      };
      const files = ["types.tsx", "entries.ts"];
      writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
      await run(project, "node_modules/.bin/tsc");
      const inferred = readFileSync(join(project, "out/types.d.ts"), "utf8");
      expect(inferred).toContain('Freshness<"inventory" | "orders", "ops" | "sales">');
    },
  );
});

test("the main job runs on React 18", async () => {
  const project = createProject(CONSUMER);
  await install(project, inject("tarball"), "react@18.2.0", "react-dom@18.2.0", ...pinned("pg"));
  await expectMainJob(project);
});

// These two spend most of their time waiting for npm.
test.concurrent(
  "Jest, with no configuration, tests a component",
  { timeout: 300_000 },
  async () => {
    const project = createProject("test/package/jest");
    const peers = pinned("react", "react-dom", "@tanstack/react-query");
    const tools = pinned("@testing-library/react", "@testing-library/dom");
    await install(project, inject("tarball"), ...peers, ...tools);
    const printed = await run(project, "node_modules/.bin/jest", "--no-watchman");
    expect(printed).toMatch(/Tests: +3 passed, 3 total/);
  },
);

test.concurrent(
  "installed from a git URL, it builds itself, is within 16 MB, and the main job runs",
  { timeout: 600_000 },
  async () => {
    // A repository of the working tree, so that edits count before they are committed.
    const repository = createProject();
    const paths = await run(
      ".",
      "git",
      "ls-files",
      "-z",
      "--cached",
      "--others",
      "--exclude-standard",
    );
    for (const path of paths.split("\0").filter(existsSync)) cpSync(path, join(repository, path));
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    await run(repository, "git", "init");
    await run(repository, "git", "add", "--all");
    await run(repository, "git", ...author, "commit", "--no-gpg-sign", "--message=Test");

    const project = createProject(CONSUMER);
    await install(project, "--legacy-peer-deps", `git+${pathToFileURL(repository).href}`);
    expectSmallInstall(project);
    await install(project, ...APP_PACKAGES);
    await expectMainJob(project);
  },
);
