import { Hono, type Context } from "hono";
import { HttpError, isTimeZone, respond, scopeOfRequest, show } from "../../server/shared.js";
import type { EmbedData } from "../page/data.js";
import { badgeSvg } from "./badge-svg.js";
import { embedDocument } from "./documents.js";
import { respondHtml } from "./html.js";
import type { Parts } from "./parts.js";

/** What other sites show: a frame, or an image, for one dashboard or source. */
export function embedRoutes({ freshness, access }: Parts): Hono {
  async function load(context: Context): Promise<EmbedData> {
    const scope = access.requireEmbed(context.req.raw, scopeOfRequest(context));
    const timeZone = context.req.query("timeZone");
    if (timeZone !== undefined && !isTimeZone(timeZone)) {
      throw new HttpError(400, "bad-zone", `${show(timeZone)} is not a zone; try Europe/Berlin.`);
    }
    // An id that is not configured shows as unknown, where a 404 would show nothing at all.
    const snapshot = await freshness.load(scope);
    return { name: snapshot.dashboard ?? snapshot.sources[0]?.label ?? "", snapshot, timeZone };
  }

  const routes = new Hono();
  for (const path of ["/dashboards/:dashboard", "/sources/:source"]) {
    routes.get(`${path}/badge.svg`, async (context) => {
      const { name, snapshot, timeZone = "UTC" } = await load(context);
      return respond("image/svg+xml; charset=utf-8", badgeSvg(name, snapshot, timeZone));
    });
    routes.get(`${path}/embed`, async (context) => {
      const { searchParams, search } = new URL(context.req.url);
      const document = embedDocument(await load(context), searchParams.get("theme"), search);
      return respondHtml(document, { mayBeFramed: true });
    });
  }
  return routes;
}
