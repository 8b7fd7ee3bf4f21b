import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { existsSync, statSync } from "node:fs";
import * as v from "valibot";
import {
  ConfigError,
  parseOptions,
  strictOptions,
  text,
  type OptionPath,
} from "../../server/config/options.js";
import { fromDbt, type DbtImport, type DbtOptions } from "../../server/host.js";
import { versionOfFile } from "../connect/files.js";
import type { Databases } from "./databases.js";

const MANIFEST = 'give the path of target/manifest.json, which "dbt parse" writes';

const schema = strictOptions(
  {
    manifest: text(MANIFEST),
    results: v.optional(text("give the path of target/sources.json")),
    database: v.optional(v.unknown()),
    // These two are checked by `fromDbt`.
    lineage: v.optional(v.unknown()),
    databaseNames: v.optional(v.unknown()),
  },
  { manifest: MANIFEST },
);

/** YAML is passed on as it is: the importer can tell which of dbt's files it is instead. */
async function readArtifact(path: string): Promise<unknown> {
  const content = new TextDecoder().decode(await readFile(path));
  if (/\.ya?ml$/i.test(path)) return content;
  try {
    return JSON.parse(content);
  } catch {
    throw new Error(`${path} is not valid JSON; was it edited, or is dbt still writing it?`);
  }
}

/** A dbt project's folder, and its `target`, stand for the manifest in them. */
function manifestAt(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  return join(path, existsSync(join(path, "target")) ? "target" : "", "manifest.json");
}

/** Moves a mistake to its option in the config file. `at` is the option that names the manifest. */
function placed(error: Error, at: OptionPath): ConfigError {
  if (!(error instanceof ConfigError)) return new ConfigError(at, error.message);
  const { path, advice } = error;
  if (path[0] !== "manifest") return new ConfigError(["dbt", ...path], advice);
  return new ConfigError(at, path.length > 1 ? `${path.slice(1).join(".")}: ${advice}` : advice);
}

/** Gives a function that imports the manifest, and gives the same object until the file changes. */
export async function createDbtReader(
  option: unknown,
  folder: string,
  databases: Databases,
): Promise<() => Promise<DbtImport>> {
  const options = parseOptions(schema, typeof option === "string" ? { manifest: option } : option, [
    "dbt",
  ]);
  const at = typeof option === "string" ? ["dbt"] : ["dbt", "manifest"];
  const database = await databases.forImport(options.database, ["dbt", "database"]);
  const resultsPath = options.results && resolve(folder, options.results);
  if (!database && !resultsPath) {
    const advice = "set database, or read dbt's own run with results: target/sources.json";
    throw new ConfigError(["dbt"], `has nowhere to read times from; ${advice}`);
  }
  const results = resultsPath ? () => readArtifact(resultsPath) : undefined;
  const { lineage, databaseNames } = options as Pick<DbtOptions, "lineage" | "databaseNames">;
  let last: { version: string; imported: DbtImport } | undefined;

  return async () => {
    const path = manifestAt(resolve(folder, options.manifest));
    const version = versionOfFile(path);
    if (!version) throw new ConfigError(at, `there is no file ${path}; ${MANIFEST}`);
    try {
      if (last?.version !== version) {
        const manifest = await readArtifact(path);
        last = {
          version,
          imported: fromDbt(manifest, { results, database, lineage, databaseNames }),
        };
      }
      return last.imported;
    } catch (error) {
      throw placed(error as Error, at);
    }
  };
}
