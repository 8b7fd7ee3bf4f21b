// A table that is large enough for a plan's cost to show: `events (org, region, kind, at)`.

export const ROWS = 1000;

/** The age of row `n` in seconds. */
export const TIMES = { untied: "n", tied: "0" };

const DIGITS = `(${[...Array(10).keys()].map((digit) => `SELECT ${digit} AS d`).join(" UNION ")})`;

/** `org` and `at` are SQL that may use the row's number, `n`. */
export function fillEvents(org: string, at: string): string {
  return `INSERT INTO events SELECT ${org}, n % 3, n % 7 % 2, ${at}
    FROM (SELECT a.d + 10 * b.d + 100 * c.d AS n FROM ${DIGITS} a, ${DIGITS} b, ${DIGITS} c) numbers`;
}

const groups = { by: "org", expectGroups: ["o0", "o1"] };
const tenants = { tenantColumn: "org", tenants: ["o0", "o1"] };

/** Sources whose keys are named, with the tenants that are loaded together. */
export const KEYED = [
  groups,
  { ...groups, minRows: 3 },
  { ...groups, where: "kind = 1" },
  { ...tenants, tenants: ["o1"] },
  tenants,
  { ...tenants, by: "region", expectGroups: ["0", "1"] },
];
