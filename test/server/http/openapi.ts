import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect } from "vitest";
import { parse } from "yaml";

export const openapi = parse(
  readFileSync(new URL("../../../openapi.yaml", import.meta.url), "utf8"),
);

const formats = {
  "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/,
  date: /^\d{4}-\d\d-\d\d$/,
};
const ajv = new Ajv2020({ strict: false, formats }).addSchema(openapi, "openapi");

/** Calls a handler, and fails unless openapi.yaml describes the answer. */
export async function call(handler, target, init = {}) {
  const response = await handler(new Request(`http://localhost/api/freshness${target}`, init));
  const body = await response.json();
  const path = (target.split("?")[0] || "/").replace(/^(\/v1\/\w+)\/[^/]+/, "$1/{id}");
  const method = (init.method ?? "GET").toLowerCase();
  const described = openapi.paths[path][method].responses[response.status];
  expect(described, `${method} ${path} answered ${response.status}`).toBeDefined();

  const pointer = encodeURIComponent(path.replaceAll("/", "~1"));
  const at = described.$ref ?? `#/paths/${pointer}/${method}/responses/${response.status}`;
  ajv.validate(`openapi${at}/content/application~1json/schema`, body);
  expect(ajv.errors).toBeNull();
  expect(response.headers.get("cache-control")).toBe("no-store");
  return { status: response.status, body };
}
