// Installs the MySQL server that `npm run test:live` starts, and prints its folder: `mysqld`, and
// `data`, initialised once and copied by each test. Needs Linux and micromamba. conda-forge has no
// Arm build, so there the x64 one runs under qemu-user-static. MYSQL_VERSION picks another release.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createX64Environment, EMULATOR } from "./micromamba.js";

const VERSION = process.env.MYSQL_VERSION || "8.0.33";

const home = join(import.meta.dirname, "../.cache", `mysql-${VERSION}`);

// qemu has no asynchronous I/O. The rest keeps the data small and the start quick.
const MYSQLD = `#!/bin/sh
env="$(dirname "$0")/env"
exec ${EMULATOR} "$env/bin/mysqld" --no-defaults --basedir="$env" \\
  --user="$(id -un)" --innodb-use-native-aio=0 --innodb-redo-log-capacity=8M \\
  --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --performance-schema=0 \\
  --skip-log-bin --loose-mysqlx=0 "$@"
`;

function install() {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home, { recursive: true });
  createX64Environment(join(home, "env"), `mysql-server=${VERSION}`);
  writeFileSync(join(home, "mysqld"), MYSQLD, { mode: 0o755 });
  const fresh = join(home, "initialising");
  execFileSync(join(home, "mysqld"), ["--initialize-insecure", `--datadir=${fresh}`], {
    stdio: ["ignore", 2, 2],
  });
  // Last, so that an install that was cut short is begun again.
  renameSync(fresh, join(home, "data"));
}

if (!existsSync(join(home, "data"))) install();
console.log(home);
