import { parseMonitor } from "../config/monitor.js";
import { withProject } from "../config/project.js";
import { UsageError } from "../host.js";
import type { Context, Styled } from "../terminal/terminal.js";

export interface TestAlertFlags {
  config?: string;
  json?: boolean;
}

/** It checks no source and opens no store, so it is safe beside a running `serve`. */
export function testAlert(context: Context, flags: TestAlertFlags): Promise<number> {
  const { terminal } = context;
  return withProject(context, { ...flags, store: "none" }, async (project) => {
    const monitor = parseMonitor(project, terminal);
    const results = (await monitor.sendTest()).map(({ notifier, error }) => ({
      notifier,
      error: error && terminal.redact(error),
    }));
    if (results.length === 0) {
      throw new UsageError("there is no notifier; add one under monitor.notify or monitor.owners");
    }
    const lines = results.map(({ notifier, error }): Styled[] =>
      error === null
        ? [["✓ sent    ", "fresh"], notifier]
        : [["✗ failed  ", "stale"], `${notifier}: ${error}`],
    );
    if (flags.json) terminal.printJson({ results });
    else terminal.printLines(lines);
    return results.every(({ error }) => error === null) ? 0 : 1;
  });
}
