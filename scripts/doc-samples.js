import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FENCE = /^[ \t]*(`{3,})(\w*)[^\n]*\n([^]*?)^[ \t]*\1[ \t]*$/gm;
const FILE_NAME = /^\s*\/\/ (\w[\w./[\]()$-]*\.tsx?)(?![\w.])/;

const compilerOptions = {
  target: "es2023",
  lib: ["esnext", "dom"],
  module: "preserve",
  moduleDetection: "force",
  jsx: "react-jsx",
  types: ["node"],
  strict: true,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
  noEmit: true,
};

/** The README and every page of the manual, as `{ path: text }`. */
export function readPages() {
  const manual = readdirSync(join(ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => name.replaceAll(sep, "/"));
  const paths = ["README.md", ...manual.map((name) => `docs/${name}`)];
  return Object.fromEntries(
    paths
      .filter((path) => existsSync(join(ROOT, path)))
      .map((path) => [path, readFileSync(join(ROOT, path), "utf8")]),
  );
}

/** The code blocks of a page that are in one of some languages. */
export function samplesOf(page, text, languages = ["ts", "tsx"]) {
  return [...text.matchAll(FENCE)]
    .filter(([, , language]) => languages.includes(language))
    .map(({ 2: language, 3: code, index }) => ({
      page,
      language,
      code,
      fenceLine: text.slice(0, index).split("\n").length,
      name: FILE_NAME.exec(code)?.[1],
    }));
}

/**
 * An example has dependencies of its own, and its test type-checks it with them. A sample that needs
 * Next.js is named by its path in the reader's app, and must be that file of the Next.js example.
 */
function exampleOf({ name, code }) {
  if (name?.startsWith("examples/")) return name;
  return name && /from "(next|@)\//.test(code) ? `examples/nextjs/${name}` : undefined;
}

function compareWithExample(sample) {
  const { page, fenceLine, name, code } = sample;
  const example = exampleOf(sample);
  const path = join(ROOT, example);
  const isSame = existsSync(path) && code === `// ${name}\n${readFileSync(path, "utf8")}`;
  return isSame ? [] : [`${page}:${fenceLine + 1}: differs from ${example}`];
}

function install(packageFolder, folder) {
  const modules = join(folder, "node_modules");
  // A copy, so that the package finds its peers here and nothing else of the checkout.
  for (const part of ["package.json", "dist"]) {
    cpSync(join(packageFolder, part), join(modules, "freshness-kit", part), { recursive: true });
  }
  for (const name of readdirSync(join(ROOT, "node_modules"))) {
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name), "junction");
  }
}

/** Gives each sample a folder, with the named samples above it. Returns the page of each folder. */
function writeSamples(samples, folder) {
  return samples.map((sample, index) => {
    const above = samples.slice(0, index).filter(({ page, name }) => name && page === sample.page);
    for (const { name, language, code, fenceLine } of [...above, sample]) {
      const path = join(folder, "samples", String(index), name ?? `sample.${language}`);
      mkdirSync(dirname(path), { recursive: true });
      // Padded, so that the compiler's line numbers are the page's.
      writeFileSync(path, "\n".repeat(fenceLine) + code);
    }
    return sample.page;
  });
}

function typeCheck(samples, packageFolder) {
  const folder = mkdtempSync(join(tmpdir(), "freshness-docs-"));
  try {
    install(packageFolder, folder);
    const pages = writeSamples(samples, folder);
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
    const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
    const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "--pretty", "false"], {
      cwd: folder,
      encoding: "utf8",
    });
    if (status === 0) return [];
    return (stdout + stderr)
      .trim()
      .split(/\n(?! )/)
      .map((error) =>
        error.replace(/^samples\/(\d+)\/.*?\((\d+),\d+\)/, (_, at, line) => `${pages[at]}:${line}`),
      );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Checks the `ts` and `tsx` blocks of pages against a built package. Each problem starts `page:line`. */
export function checkSamples(pages, packageFolder) {
  const samples = Object.entries(pages).flatMap(([page, text]) => samplesOf(page, text));
  const own = samples.filter((sample) => !exampleOf(sample));
  const problems = [
    ...samples.filter(exampleOf).flatMap(compareWithExample),
    ...(own.length > 0 ? typeCheck(own, packageFolder) : []),
  ];
  return [...new Set(problems)];
}
