import { execFileSync, spawnSync } from "node:child_process";

/** Runs micromamba, which installs the servers that Debian does not have, and gives its output. */
export function micromamba(...args) {
  try {
    return execFileSync("micromamba", args, { encoding: "utf8", stdio: ["ignore", "pipe", 2] });
  } catch (cause) {
    if (cause.code !== "ENOENT") throw cause;
    throw new Error("This server comes from conda-forge; put micromamba on the PATH", { cause });
  }
}

const QEMU = "qemu-x86_64-static";
const isEmulated = process.arch !== "x64";

/** In a shell script, what goes before a program of the x64 environment in `$env`. */
export const EMULATOR = isEmulated ? `${QEMU} -L "$env/x86_64-conda-linux-gnu/sysroot"` : "";

/** Installs a package that conda-forge builds for x64 only. */
export function createX64Environment(prefix, spec) {
  if (process.platform !== "linux") throw new Error(`The tests' ${spec} needs Linux`);
  if (isEmulated && spawnSync(QEMU, ["--version"]).error) {
    throw new Error(
      `${spec} on ${process.arch} needs ${QEMU}; run: apt-get install qemu-user-static`,
    );
  }
  // An x64 C library: on Arm, micromamba finds none to offer the packages.
  process.env.CONDA_OVERRIDE_GLIBC ??= "2.28";
  const packages = [spec, ...(isEmulated ? ["sysroot_linux-64=2.28"] : [])];
  const options = "--yes --quiet --platform linux-64 -c conda-forge".split(" ");
  micromamba("create", "--prefix", prefix, ...options, ...packages);
}
