import { Hono } from "hono";
import { parseDuration } from "../../core/shared.js";
import { describeError, HttpError, inHistory, respond, respondJson } from "../../server/shared.js";
import { readAsset, STATUS_DOCUMENT } from "./documents.js";
import { respondHtml } from "./html.js";
import { readOverview } from "./overview.js";
import type { Parts } from "./parts.js";
import { readPlot } from "./plot.js";

async function plot({ freshness, runtime }: Parts, query: URLSearchParams): Promise<Response> {
  const { settings, registry, report, store } = runtime;
  if (!store) throw new HttpError(404, "not-found", "No history is kept, since there is no store.");
  const source = registry.sources.get(query.get("source") ?? "");
  const rangeMs = parseDuration(query.get("range"));
  if (!source || !rangeMs) throw new HttpError(404, "not-found", "No such source or range.");
  const sla = registry.dashboards.get(query.get("dashboard") ?? "")?.get(source);
  try {
    const read = await inHistory(freshness, { fromMs: settings.now() - rangeMs }, (sql, range) =>
      readPlot(sql, source.id, range, sla === source.sla ? undefined : sla),
    );
    return respondJson(read);
  } catch (error) {
    report(`The history could not be read: ${describeError(error)}`);
    throw new HttpError(503, "store-failed", "The history could not be read; try again.");
  }
}

/** The status page, its data and its assets. */
export function pageRoutes(parts: Parts): Hono {
  const { access } = parts;
  return new Hono()
    .get("/", ({ req }) => {
      try {
        access.requireRead(req.raw);
        return respondHtml(STATUS_DOCUMENT, { mayBeFramed: false });
      } catch (error) {
        if (!(error instanceof HttpError) || error.status !== 401) throw error;
        // The page asks for the token, or uses the one that this browser was given before.
        const { status, headers } = error;
        return respondHtml(STATUS_DOCUMENT, { mayBeFramed: false, status, headers });
      }
    })
    .get("/overview.json", async ({ req }) => {
      access.requireRead(req.raw);
      return respondJson(await readOverview(parts));
    })
    .get("/plot.json", ({ req }) => {
      access.requireRead(req.raw);
      return plot(parts, new URL(req.url).searchParams);
    })
    .get("/assets/page.js", async () =>
      respond("text/javascript; charset=utf-8", await readAsset("page.js")),
    )
    .get("/assets/page.css", async () =>
      respond("text/css; charset=utf-8", await readAsset("page.css")),
    );
}
