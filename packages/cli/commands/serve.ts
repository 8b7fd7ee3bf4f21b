import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { describeError } from "../../server/errors.js";
import { toNodeListener } from "../../server/http/index.js";
import { waitFor } from "../../server/timers.js";
import { withProject } from "../config/project.js";
import { UsageError } from "../host.js";
import { createApp } from "../serve/app.js";
import { describeSize, Service } from "../serve/service.js";
import { parseSettings, type ServeFlags, type ServeSettings } from "../serve/settings.js";
import type { Context } from "../terminal/terminal.js";

/** How long requests that are under way get at a stop. */
const DRAIN_MS = 3000;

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
  return withProject(context, { config: flags.config, store: "create" }, async (project) => {
    const settings = parseSettings(project.file.option("serve"), flags, context);
    const service = new Service(project, settings, terminal);
    const server = createServer(toNodeListener(createApp(service.parts)));
    const stopped = host.untilStopped();
    try {
      await service.prepare();
      const url = await listen(server, settings);
      service.start();
      const note = settings.readToken ? ", with the read token" : "";
      terminal.printLines([
        [["✓", "fresh"], ` Serving ${describeSize(service.parts.observer)}${note}`],
        [["  Status page  ", "dim"], `${url}/`],
        [["  API          ", "dim"], `${url}/api/freshness`],
        [["  Metrics      ", "dim"], `${url}/metrics`],
      ]);
      await stopped;
      return 0;
    } finally {
      await Promise.all([drain(server), service.stop()]);
    }
  });
}
