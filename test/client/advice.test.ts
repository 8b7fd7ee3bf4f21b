import { afterEach, expect, test, vi } from "vitest";
import { readSettings } from "../../packages/client/index.js";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

const mistakes = () => readSettings({ pollInterval: "15" }).mistakes;
const BRIEF = 'pollInterval: cannot use "15"; a development build gives the fix';

test("a mistake comes with its fix in development, and is still named in production", () => {
  expect(mistakes()).toEqual(['pollInterval: cannot use "15"; add a unit, such as "15m" or "15h"']);
  vi.stubEnv("NODE_ENV", "production");
  expect(mistakes()).toEqual([BRIEF]);
});

test("a mistake is named where there is no process", () => {
  vi.stubGlobal("process", undefined);
  const named = mistakes();
  vi.unstubAllGlobals();
  expect(named).toEqual([BRIEF]);
});
