import { Hono, type Context } from "hono";
import { show } from "../../server/config/options.js";
import { HttpError, scopeOf } from "../../server/http/index.js";
import { isTimeZone } from "../../server/values.js";
import type { EmbedData } from "../page/data.js";
import { badgeSvg, errorSvg } from "./badge-svg.js";
import { respondEmbed, respondEmbedRefusal } from "./documents.js";
import { respond } from "./respond.js";
import type { Site } from "./site.js";

const SVG = "image/svg+xml; charset=utf-8";

/** What other sites show: a frame, or an image, for one dashboard or source. */
export function embedRoutes({ freshness, access }: Site): Hono {
  async function load({ req }: Context): Promise<EmbedData> {
    const scope = access.requireEmbed(req.raw, scopeOf(new URL(req.url), req.param()));
    const timeZone = req.query("timeZone");
    if (timeZone !== undefined && !isTimeZone(timeZone)) {
      const message = `timeZone: ${show(timeZone)} is not a zone; try Europe/Berlin.`;
      throw new HttpError(400, "bad-zone", message);
    }
    // An id that is not configured shows as unknown, where a 404 would show nothing at all.
    const snapshot = await freshness.load(scope);
    const name = snapshot.dashboard ?? snapshot.sources[0]?.label ?? "";
    const { dashboard, sources } = scope;
    const pollQuery = new URLSearchParams(
      dashboard ? { dashboard } : { sources: String(sources) },
    ).toString();
    return { name, snapshot, timeZone, token: access.tokenFor(scope) ?? "", pollQuery };
  }

  /** People look at these answers, so a refusal is drawn like the rest. */
  function loadOrRefusal(context: Context): Promise<EmbedData | HttpError> {
    return load(context).catch((error: unknown) => {
      if (error instanceof HttpError) return error;
      throw error;
    });
  }

  const routes = new Hono();
  for (const path of ["/dashboards/:dashboard", "/sources/:source"]) {
    routes.get(`${path}/badge.svg`, async (context) => {
      const found = await loadOrRefusal(context);
      if (found instanceof HttpError) return respond(SVG, errorSvg(found.message), found);
      return respond(SVG, badgeSvg(found.name, found.snapshot, found.timeZone ?? "UTC"));
    });
    routes.get(`${path}/embed`, async (context) => {
      const found = await loadOrRefusal(context);
      const theme = context.req.query("theme");
      if (found instanceof HttpError) return respondEmbedRefusal(found, theme);
      return respondEmbed(found, theme);
    });
  }
  return routes;
}
