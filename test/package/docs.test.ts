import { expect, inject, test } from "vitest";
import { checkSamples, readPages } from "../../scripts/doc-samples.js";

const check = (pages: Record<string, string>) => checkSamples(pages, inject("unpacked"));
const block = (...lines: string[]) => ["```ts", ...lines, "```", ""].join("\n");

test("every sample in the docs compiles against the packed package", () => {
  const pages = readPages();
  expect(Object.values(pages).join("\n")).toContain("```ts");
  expect(check(pages)).toEqual([]);
});

test("a wrong sample is reported once, with its page and line", () => {
  const wrong = block("// config.ts", 'export { createFreshnes } from "freshness-kit/server";');
  expect(check({ "a.md": `# Title\n\n${wrong}${block('import "./config.js";')}` })).toEqual([
    expect.stringMatching(/^a\.md:5: .*createFreshnes/),
  ]);
});

test("the compiler tells a handler without options what to pass", () => {
  const sample = block(
    'import { createFreshness, createHandler } from "freshness-kit/server";',
    "export const GET = createHandler(createFreshness({ sources: {} }));",
  );
  expect(check({ "a.md": sample })).toEqual([
    expect.stringContaining("Pass { authorize } or { public: true }"),
  ]);
});

test("a named sample can be imported further down its page, and nowhere else", () => {
  const named = block("// lib/limit.ts", 'export const limit = "2h";');
  const user = block('import { limit } from "./lib/limit.js";');
  expect(check({ "a.md": named + user, "b.md": user + named })).toEqual([
    expect.stringMatching(/^b\.md:2: .*Cannot find module/),
  ]);
});

test("a sample that names an example's file must be that file", () => {
  expect(check({ "a.md": block("// examples/demo/client.tsx", "export {};") })).toEqual([
    "a.md:2: differs from examples/demo/client.tsx",
  ]);
});

test("a sample that needs Next.js must be a file of the Next.js example", () => {
  const page = block("// app/page.tsx", 'import { connection } from "next/server";');
  expect(check({ "a.md": page })).toEqual(["a.md:2: differs from examples/nextjs/app/page.tsx"]);
});
