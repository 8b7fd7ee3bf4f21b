import { Hono } from "hono";
import { HttpError } from "../../server/http/index.js";
import { parseAddress } from "../page/data.js";
import { readAsset, respondStatusPage } from "./documents.js";
import { readHistory } from "./history.js";
import { readOverview } from "./overview.js";
import { respond, respondJson } from "./respond.js";
import type { Site } from "./site.js";

const addressOf = ({ url }: Request) => parseAddress(new URL(url).search);

/** The status page, its data and its assets. */
export function pageRoutes(site: Site): Hono {
  const { access } = site;
  return new Hono()
    .get("/", ({ req }) => {
      try {
        access.requireRead(req.raw);
        return respondStatusPage();
      } catch (error) {
        if (error instanceof HttpError && error.status === 401) return respondStatusPage(error);
        throw error;
      }
    })
    .get("/overview.json", async ({ req }) => {
      access.requireRead(req.raw);
      const check = req.query("check") === "true";
      return respondJson(await readOverview(site, addressOf(req.raw), check));
    })
    .get("/history.json", async ({ req }) => {
      access.requireRead(req.raw);
      const fromMs = Date.parse(req.query("from") ?? "") || undefined;
      return respondJson(await readHistory(site.observer, addressOf(req.raw), fromMs));
    })
    .get("/assets/page.js", async () =>
      respond("text/javascript; charset=utf-8", await readAsset("page.js")),
    )
    .get("/assets/page.css", async () =>
      respond("text/css; charset=utf-8", await readAsset("page.css")),
    );
}
