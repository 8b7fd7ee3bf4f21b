import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { ConfigError, isRecord, type OptionPath } from "../../server/config/options.js";
import { describeError } from "../../server/errors.js";
import { UsageError } from "../host.js";
import type { Context } from "../terminal/terminal.js";
import { fillEnvironment } from "./environment.js";
import { YamlMistake } from "./yaml-value.js";
import { parseYaml, placeInYaml } from "./yaml.js";

const NAMES = ["freshness.yml", "freshness.yaml", "freshness.config.ts", "freshness.config.js"];
const MAX_BYTES = 16 * 1024 * 1024;

export interface ConfigFile {
  /** Without its folder and ending: "freshness" for freshness.yml. */
  stem: string;
  /** What relative paths start from. */
  folder: string;
  /** What the file holds: options, or a module's exports. */
  content: Record<string, unknown>;
  /** One top-level option. Only the variables in options that a command asks for must be set. */
  option(key: string): unknown;
  /** Gives a `ConfigError` its file and line. Other errors stay as they are. */
  locate(error: unknown): unknown;
}

interface Parsed {
  content: unknown;
  fill(value: unknown, key: string): unknown;
  /** Where a mistake is, and its message as it may be printed. */
  place(error: ConfigError): { offset: number; message: string };
}

function findFile(cwd: string, given: string | undefined): string {
  const path = (given ? [given] : NAMES).map((name) => resolve(cwd, name)).find(existsSync);
  if (path && statSync(path).isDirectory()) return findFile(path, undefined);
  if (path) return path;
  const missing = given ? `${given} does not exist` : `there is no freshness.yml in ${cwd}`;
  throw new UsageError(
    `${missing}; write one with "freshness-kit init", or name one with --config`,
  );
}

function readText(path: string, name: string): string {
  if (statSync(path).size > MAX_BYTES) throw new UsageError(`${name} is over the limit of 16 MB`);
  try {
    return new TextDecoder("utf-8", { fatal: true })
      .decode(readFileSync(path))
      .replace(/\r\n?/g, "\n");
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not UTF-8; save it as UTF-8" : error;
    throw new UsageError(`cannot read ${name}: ${describeError(cause)}`);
  }
}

export async function readConfigFile(context: Context, given?: string): Promise<ConfigFile> {
  const path = findFile(context.host.cwd, given);
  const name = given?.includes(".") ? given : relative(context.host.cwd, path);
  const text = readText(path, name);
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;
  const mistakeAt = (line: number, message: string): UsageError =>
    new UsageError(`${name}:${line}: ${message}`);

  function parseAsYaml(): Parsed {
    try {
      return {
        content: parseYaml(text),
        place: (error) => placeInYaml(text, error),
        fill: (value, key) => fillEnvironment(value, [key], context),
      };
    } catch (error) {
      throw error instanceof YamlMistake ? mistakeAt(lineAt(error.offset), error.message) : error;
    }
  }

  async function parseAsModule(): Promise<Parsed> {
    const { importModule, offsetInModule, lineOfThrow } = await import("./module.js");
    const offsetOf = (option: OptionPath): number => offsetInModule(text, option);
    try {
      const { default: options, ...named } = await importModule(path);
      const isInstance = isRecord(options) && typeof options.load === "function";
      const content = isInstance ? { ...named, freshness: options } : (options ?? named);
      return {
        content,
        fill: (value) => value,
        place: ({ path: option, message }) => ({ offset: offsetOf(option), message }),
      };
    } catch (error) {
      // By shape, since the module may have a copy of the class of its own.
      const { advice, path: option } = Object(error) as Partial<ConfigError>;
      const line = advice && option ? lineAt(offsetOf(option)) : lineOfThrow(error, path);
      throw mistakeAt(line, describeError(error));
    }
  }

  const parsed = /\.[cm]?[jt]s$/.test(path) ? await parseAsModule() : parseAsYaml();
  const { content } = parsed;
  if (!isRecord(content)) {
    throw mistakeAt(1, 'holds no options; it needs "database:" and "sources:" at least');
  }
  return {
    stem: basename(path).replace(/(\.config)?\.\w+$/, ""),
    folder: dirname(path),
    content,
    // A section whose lines are all commented out is null.
    option: (key) => parsed.fill(content[key] ?? undefined, key),
    locate(error) {
      if (!(error instanceof ConfigError)) return error;
      const { offset, message } = parsed.place(error);
      return mistakeAt(lineAt(offset), message);
    },
  };
}
