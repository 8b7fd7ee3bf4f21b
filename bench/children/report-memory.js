import { writeSync } from "node:fs";

process.on("exit", () => writeSync(2, `resident ${process.resourceUsage().maxRSS}\n`));
