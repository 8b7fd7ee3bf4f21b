import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { describeError } from "../../server/errors.js";
import { toNodeListener } from "../../server/index.js";
import { waitFor } from "../../server/timers.js";
import { parseMonitor } from "../config/monitor.js";
import { withProject } from "../config/project.js";
import { UsageError } from "../host.js";
import { ServeAccess } from "../serve/access.js";
import { createApp } from "../serve/app.js";
import { describeSize, followImports, setUpStore } from "../serve/background.js";
import { parseSettings, type ServeFlags, type ServeSettings } from "../serve/settings.js";
import type { Context } from "../terminal/terminal.js";

/** How long requests that are under way get at a stop. */
const DRAIN_MS = 3000;
const STORE_PATIENCE_MS = 3000;

async function listen(server: Server, { host, port }: ServeSettings): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UsageError(`${describeError(error)}; choose another with --port or --host`);
  }
  return `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

async function drain(server: Server): Promise<void> {
  await waitFor(new Promise((resolve) => server.close(resolve)), DRAIN_MS);
  server.closeAllConnections();
}

export function serve(context: Context, flags: ServeFlags): Promise<number> {
  const { host, terminal } = context;
  return withProject(context, { ...flags, store: "create" }, async (project) => {
    const settings = parseSettings(project.file.option("serve"), flags, context);
    const { freshness, observer } = project;
    const monitor = parseMonitor(project, terminal, settings.url);
    const access = new ServeAccess(settings, observer, terminal);
    const server = createServer(
      toNodeListener(createApp({ freshness, observer, settings, access })),
    );
    const stopped = host.untilStopped();
    const stopping = new AbortController();
    try {
      await waitFor(setUpStore(observer, terminal, stopping.signal), STORE_PATIENCE_MS);
      const url = await listen(server, settings);
      monitor.start();
      void followImports(project, settings.reloadEvery, terminal, stopping.signal);
      const note = settings.readToken ? ", with the read token" : "";
      terminal.printLines([
        [["✓", "fresh"], ` Serving ${describeSize(observer)}${note}`],
        [["  Status page  ", "dim"], `${url}/`],
        [["  API          ", "dim"], `${url}/api/freshness`],
        [["  Metrics      ", "dim"], `${url}/metrics`],
      ]);
      await stopped;
      return 0;
    } finally {
      stopping.abort();
      await Promise.all([drain(server), monitor.stop()]);
      if (observer.store) await waitFor(observer.store.readings.flushed(), STORE_PATIENCE_MS);
    }
  });
}
