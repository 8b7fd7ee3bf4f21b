import { ConfigError, isRecord, type OptionPath } from "../../server/config/options.js";
import type { Context } from "../terminal/terminal.js";

const REFERENCE = /\$(\$?)\{([^{}]*)\}/g;
const VARIABLE = /^([A-Za-z_]\w*)(?::-(.*))?$/s;
/** Options nest five deep. An alias that holds itself would nest without end. */
const MAX_DEPTH = 20;

/** In `scheme://user:password@host`, where a `#`, `/` or `@` in the value would change the URL. */
function isCredential(before: string, after: string): boolean {
  const [start = "", end = ""] = [before, after].map((text) => text.replace(REFERENCE, "x"));
  const login = /^[\w+:]+:\/\/([^/@]*)$/.exec(start)?.[1];
  if (login === undefined || !/^[^/]*@/.test(end)) return false;
  return login.includes(":") || end.startsWith(":");
}

function fillText(text: string, path: OptionPath, { host, terminal }: Context): string {
  return text.replace(REFERENCE, (whole, isEscaped: string, inside: string, at: number) => {
    if (isEscaped) return whole.slice(1);
    const [, name, fallback] = VARIABLE.exec(inside.trim()) ?? [];
    if (!name) {
      const advice = "write ${NAME} or ${NAME:-default}, or $${ for the text itself";
      throw new ConfigError(path, `holds a \${…} that names no variable; ${advice}`);
    }
    // A secret that was read from a file usually ends in a line break.
    const value = Object.hasOwn(host.env, name) && host.env[name]?.replace(/[\r\n]+$/, "");
    if (!value) {
      if (fallback !== undefined) return fallback;
      const state = value === "" ? "is empty" : "is not set";
      const advice = `export it, or give a default as \${${name}:-value}`;
      throw new ConfigError(path, `the environment variable ${name} ${state}; ${advice}`);
    }
    terminal.conceal(value, `\${${name}}`);
    const isEncoded = isCredential(text.slice(0, at), text.slice(at + whole.length));
    return isEncoded ? encodeURIComponent(value) : value;
  });
}

/** Fills `${NAME}` into parsed values, so that no variable can add structure to the file. */
export function fillEnvironment(value: unknown, path: OptionPath, context: Context): unknown {
  if (path.length > MAX_DEPTH) {
    throw new ConfigError(path.slice(0, 3), `nests deeper than ${MAX_DEPTH} levels`);
  }
  if (typeof value === "string") {
    const filled = fillText(value, path, context);
    if (filled !== value) context.terminal.conceal(filled, value);
    return filled;
  }
  if (Array.isArray(value)) {
    return value.map((item, at) => fillEnvironment(item, [...path, at], context));
  }
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      fillEnvironment(item, [...path, key], context),
    ]),
  );
}
