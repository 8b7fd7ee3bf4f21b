import { fileURLToPath } from "node:url";
import { renderToStaticMarkup } from "react-dom/server";
import { build } from "vite";
import { describe, expect, test } from "vitest";
import { ENGLISH } from "../../packages/client/messages.js";
import { fakeSnapshot } from "../../packages/core/testing.js";
import * as exported from "../../packages/locales/index.js";
import { FreshnessProvider, FreshnessTable } from "../../packages/react/index.js";
import { TABLE_ENGLISH } from "../../packages/react/table/messages.js";
import { TIMELINE_ENGLISH } from "../../packages/react/timeline/messages.js";
import { diagnose, REASONS } from "../../packages/server/problems.js";

const locales = { ...exported };

const english = {
  ...ENGLISH,
  ...TABLE_ENGLISH,
  ...TIMELINE_ENGLISH,
  ...Object.fromEntries(REASONS.map((reason) => [reason, diagnose(reason).meaning])),
};

const placeholdersOf = (message) =>
  (typeof message === "function" ? message("{time}") : (message.other ?? message)).match(/{.*?}/g);

const html = (locale, sources, children) =>
  renderToStaticMarkup(
    <FreshnessProvider snapshot={fakeSnapshot(sources)} locale={locale} messages={locales[locale]}>
      {children}
    </FreshnessProvider>,
  );

const COUNTS = Array.from({ length: 200 }, (_, index) => index + 1);

describe.each(Object.entries(locales))("%s", (locale, messages) => {
  test("has every message and reason, each with its placeholder", () => {
    const placeholders = (all) =>
      Object.fromEntries(Object.entries(all).map(([key, one]) => [key, placeholdersOf(one)]));
    expect(placeholders(messages)).toEqual(placeholders(english));
  });

  test("has each plural form of its language, with the count unless the form has only one", () => {
    const rules = new Intl.PluralRules(locale);
    const countsOf = (form) => COUNTS.filter((count) => rules.select(count) === form);
    const forms = rules.resolvedOptions().pluralCategories.filter((form) => countsOf(form).length);
    for (const [key, message] of Object.entries(messages)) {
      if (typeof message === "string" && typeof english[key] !== "object") continue;
      for (const form of forms) {
        const text = { ...(typeof message === "string" ? { other: message } : message) }[form];
        expect(text, `${key}.${form}`).toMatch(countsOf(form).length > 1 ? /{count}/ : /./);
      }
    }
  });

  test("is plain data, which a server component can pass on", () => {
    expect(JSON.parse(JSON.stringify(messages))).toEqual(messages);
  });

  test.each(REASONS)("replaces the server's sentence for %s", (reason) => {
    const { meaning } = diagnose(reason);
    const table = html(locale, { a: { problem: { reason, meaning } } }, <FreshnessTable />);
    expect(table).toContain(messages[reason]);
    expect(messages[reason]).not.toBe(meaning);
  });
});

test.each([
  ["de", 1, "1 Quelle"],
  ["de", 2, "2 Quellen"],
  ["fr", 0, "0 source"],
  ["es", 0, "0 fuentes"],
  ["pt", 1, "1 fonte"],
  ["ja", 2, "データソース2件"],
  ["ar", 1, "مصدر واحد"],
  ["ar", 2, "مصدران"],
  ["ar", 3, `${(3).toLocaleString("ar")} مصادر`],
  ["ar", 11, `${(11).toLocaleString("ar")} مصدرًا`],
])("%s counts %i sources as %s", (locale, count, text) => {
  const sources = Object.fromEntries(COUNTS.slice(0, count).map((id) => [id, "fresh"]));
  expect(html(locale, sources, <FreshnessTable />)).toContain(`<output>${text}</output>`);
});

test("an app bundles only the language that it imports", async () => {
  const entry = fileURLToPath(new URL("../../packages/locales/index.ts", import.meta.url));
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    plugins: [
      {
        name: "app",
        resolveId: (id) => (id === "app" ? "\0app" : null),
        load: (id) =>
          id === "\0app" ? `import { ja } from ${JSON.stringify(entry)}; console.log(ja);` : null,
      },
    ],
    build: { write: false, modulePreload: false, rolldownOptions: { input: "app" } },
  });
  const code = output.map((chunk) => chunk.code).join("");
  const bundled = Object.entries(locales).filter(([, { details }]) => code.includes(details));
  expect(bundled.map(([locale]) => locale)).toEqual(["ja"]);
  expect(code).not.toContain(ENGLISH.details);
});
