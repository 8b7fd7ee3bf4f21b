import { execSync } from "node:child_process";

/** Builds `dist` once for the whole run, so that the files that use it can run side by side. */
export default function build() {
  execSync("npm run -s build");
}
