import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ENGINES } from "../../packages/databases/engines.js";

const foldersWith = (file) =>
  readdirSync("packages/databases", { withFileTypes: true })
    .filter(
      (entry) => entry.isDirectory() && existsSync(`packages/databases/${entry.name}/${file}`),
    )
    .map(({ name }) => name);

test.each(foldersWith("index.ts"))("package.json exports the engine %s", (name) => {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(exports[`./${name}`]).toBe(`./dist/databases/${name}/index.js`);
});

test("every engine that has a url.ts can be named in a URL", () => {
  expect(Object.keys(ENGINES).sort()).toEqual(foldersWith("url.ts").sort());
});
