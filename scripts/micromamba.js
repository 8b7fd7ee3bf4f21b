import { execFileSync } from "node:child_process";

/** Runs micromamba, which installs the servers that Debian does not have, and gives its output. */
export function micromamba(...args) {
  try {
    return execFileSync("micromamba", args, { encoding: "utf8", stdio: ["ignore", "pipe", 2] });
  } catch (cause) {
    if (cause.code !== "ENOENT") throw cause;
    throw new Error("This server comes from conda-forge; put micromamba on the PATH", { cause });
  }
}
