import { Hono } from "hono";
import { HttpError, respond, respondJson } from "../../server/http/index.js";
import { parseAddress } from "../page/data.js";
import { readAsset, STATUS_DOCUMENT } from "./documents.js";
import { readHistory } from "./history.js";
import { respondHtml } from "./html.js";
import { readOverview } from "./overview.js";
import type { Parts } from "./parts.js";

const addressOf = ({ url }: Request) => parseAddress(new URL(url).search);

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
      const check = req.query("check") === "true";
      return respondJson(await readOverview(parts, addressOf(req.raw), check));
    })
    .get("/history.json", async ({ req }) => {
      access.requireRead(req.raw);
      const fromMs = Date.parse(req.query("from") ?? "") || undefined;
      return respondJson(await readHistory(parts.observer, addressOf(req.raw), fromMs));
    })
    .get("/assets/page.js", async () =>
      respond("text/javascript; charset=utf-8", await readAsset("page.js")),
    )
    .get("/assets/page.css", async () =>
      respond("text/css; charset=utf-8", await readAsset("page.css")),
    );
}
