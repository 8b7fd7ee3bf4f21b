/** What an option accepts, and what to tell someone who gave anything else. */
export type Rule = readonly [accepts: (value: unknown) => boolean, fix: string];

export const BOOLEAN: Rule = [(value) => typeof value === "boolean", "use true or false"];

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  return Object(value) === value ? `this ${typeof value}` : String(value);
}

/** Refuses an engine's option that is unknown or wrong, or missing though `required`. */
export function checkOptions(
  engine: string,
  options: unknown,
  rules: Record<string, Rule>,
  required: readonly string[] = [],
): void {
  const known = Object.keys(rules).join(", ");
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`${engine}() takes its options as an object: { ${known} }`);
  }
  const given = new Map(Object.entries(options));
  for (const name of given.keys()) {
    if (Object.hasOwn(rules, name)) continue;
    throw new TypeError(`${engine}() has no option ${name}; it takes ${known}`);
  }
  for (const [name, [accepts, fix]] of Object.entries(rules)) {
    const value = given.get(name);
    if (value === undefined ? !required.includes(name) : accepts(value)) continue;
    const fault = value === undefined ? "is missing" : `cannot be ${show(value)}`;
    throw new TypeError(`${engine}(): ${name} ${fault}; ${fix}`);
  }
}
