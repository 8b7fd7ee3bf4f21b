import { malformed, ownerName } from "../config/imported.js";
import { ConfigError, type OptionPath } from "../config/options.js";
import { parseSourceOptions } from "../config/combinations.js";
import { splitTable, type SourceOptions } from "../config/source-options.js";
import { parseSla } from "../sla/sla.js";

// Source options as they are written in freshness.yml, a table's comment or dbt's meta, where there
// are no functions, and where a number may be text.

const TENANT = "{tenant}";
const NOT_FILLED = ["column", "expression", "query", "where", "failedAt"];

const hasTenant = (value: unknown): boolean => typeof value === "string" && value.includes(TENANT);

/** The name is split first, so a dot in a tenant cannot lead to another schema. */
function tableOf(table: unknown): unknown {
  const parts = [table].flat();
  if (!parts.some(hasTenant) || parts.some((part) => typeof part !== "string")) return table;
  const template = splitTable(table as string | string[]);
  const forTenant = ({ tenant }: { tenant: string }): string[] =>
    template.map((part) => part.replaceAll(TENANT, () => tenant));
  // As JSON it is its template, so that two imports can be compared.
  return Object.assign(forTenant, { toJSON: () => template });
}

const CONVERSIONS: Record<string, (value: unknown) => unknown> = {
  table: tableOf,
  minRows: (value) =>
    typeof value === "string" && /^\d+([,_]\d{3})*$/.test(value)
      ? Number(value.replace(/\D/g, ""))
      : value,
  perTenant: (value) => (value === "true" || value === "false" ? value === "true" : value),
  quietFor: (value) => (value === "null" ? null : value),
  expectGroups: (value) => (typeof value === "string" ? [value] : value),
};

/** The options as code would give them. What is wrong with them is left for the usual check. */
export function fromWritten(
  options: Record<string, unknown>,
  path: OptionPath,
): Record<string, unknown> {
  const misplaced = NOT_FILLED.find((key) => hasTenant(options[key]));
  if (misplaced) {
    const advice = `holds ${TENANT}, which is filled in only in table; to pick a tenant's rows, set tenantColumn`;
    throw new ConfigError([...path, misplaced], advice);
  }
  const converted = { ...options };
  for (const [key, convert] of Object.entries(CONVERSIONS)) {
    if (options[key] !== undefined) converted[key] = convert(options[key]);
  }
  return converted;
}

/** What others wrote, if it is right; otherwise a source that says what is wrong with it. */
export function checked(where: string, written: Record<string, unknown>): SourceOptions {
  try {
    const options = fromWritten(written, []);
    parseSla(parseSourceOptions(options, []).sla, ["sla"]);
    return options as unknown as SourceOptions;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return malformed(where, error.message, ownerName(written.owner));
  }
}
