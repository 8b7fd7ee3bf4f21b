import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { inject } from "vitest";
import manifest from "../../../package.json" with { type: "json" };

/** Gives what the program printed, and rejects with it if the program fails. */
export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  // Vitest's NODE_ENV is not a user's.
  const env = { ...process.env, NODE_ENV: undefined };
  try {
    const { stdout, stderr } = await promisify(execFile)(program, args, {
      cwd,
      env,
      timeout: 500_000,
    });
    return stdout + stderr;
  } catch (error) {
    const { message, stdout } = error as Error & { stdout: string };
    throw new Error(`${message}\n${stdout}`);
  }
}

const MADE_BY_TOOLS = ["node_modules", "dist", "build", ".next", ".react-router"];

/** A new project outside the checkout: a copy of a folder, or an empty one. */
export function createProject(source?: string): string {
  const project = mkdtempSync(join(inject("scratch"), "project-"));
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  const filter = (path: string) => !MADE_BY_TOOLS.includes(basename(path));
  if (source) cpSync(source, project, { recursive: true, filter });
  return project;
}

export function install(project: string, ...args: string[]): Promise<string> {
  return run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...args);
}

/** `name@version`, at the versions that the checkout is tested with. */
export function pinned(...names: (keyof typeof manifest.devDependencies)[]): string[] {
  return names.map((name) => `${name}@${manifest.devDependencies[name]}`);
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
}
