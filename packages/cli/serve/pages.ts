import type { Registry } from "prom-client";
import { parseDuration } from "../../core/shared.js";
import {
  answerWith,
  describeError,
  HttpError,
  idFromPath,
  inHistory,
  isTimeZone,
  runtimeOf,
  show,
  type Answer,
  type Freshness,
} from "../../server/shared.js";
import { badgeSvg } from "./badge-svg.js";
import { embedDocument, readAsset, STATUS_DOCUMENT } from "./documents.js";
import { readOverview } from "./overview.js";
import { readPlot } from "./plot.js";

export interface Visit {
  freshness: Freshness;
  registry: Registry;
  /** The groups of the page's path. */
  parts: string[];
  query: URLSearchParams;
}

/** Every route beside the API. All are for GET. */
export interface Page {
  path: RegExp;
  /** It holds no data, and needs no token. */
  isOpen?: boolean;
  answer(visit: Visit): Answer | Promise<Answer>;
}

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'";

function answerAs(type: string, body: string, headers: Record<string, string> = {}): Answer {
  return {
    status: 200,
    body,
    headers: { "content-type": type, "cache-control": "no-store", ...headers },
  };
}

function answerAsHtml(body: string, mayBeFramed: boolean): Answer {
  return answerAs("text/html; charset=utf-8", body, {
    "content-security-policy": mayBeFramed ? POLICY : `${POLICY}; frame-ancestors 'none'`,
    // The address may hold the token.
    "referrer-policy": "no-referrer",
  });
}

export const STATUS_PAGE = answerAsHtml(STATUS_DOCUMENT, false);

async function showElsewhere({
  freshness,
  parts: [kind, segment, form],
  query,
}: Visit): Promise<Answer> {
  const id = idFromPath(segment!);
  const timeZone = query.get("timeZone") ?? undefined;
  if (timeZone !== undefined && !isTimeZone(timeZone)) {
    throw new HttpError(400, "bad-zone", `${show(timeZone)} is not a zone; try Europe/Berlin.`);
  }
  // An id that is not configured shows as unknown, where a 404 would show nothing at all.
  const snapshot = await freshness.load(
    kind === "dashboards" ? { dashboard: id } : { sources: id },
  );
  const name = snapshot.dashboard ?? snapshot.sources[0]!.label;
  if (form === "badge.svg") {
    return answerAs("image/svg+xml; charset=utf-8", badgeSvg(name, snapshot, timeZone ?? "UTC"));
  }
  return answerAsHtml(
    embedDocument({ name, snapshot, timeZone }, query.get("theme"), `?${query}`),
    true,
  );
}

async function plot({ freshness, query }: Visit): Promise<Answer> {
  const { config, report, store } = runtimeOf(freshness);
  if (!store) throw new HttpError(404, "not-found", "No history is kept, since there is no store.");
  const source = config.sources.get(query.get("source") ?? "");
  const rangeMs = parseDuration(query.get("range"));
  if (!source || !rangeMs) throw new HttpError(404, "not-found", "No such source or range.");
  const sla = config.dashboards.get(query.get("dashboard") ?? "")?.get(source);
  try {
    const read = await inHistory(freshness, { fromMs: config.now() - rangeMs }, (_, range) =>
      readPlot(store, source.id, range, sla === source.sla ? undefined : sla),
    );
    return answerWith(read);
  } catch (error) {
    report(`The history could not be read: ${describeError(error)}`);
    throw new HttpError(503, "store-failed", "The history could not be read; try again.");
  }
}

export const PAGES: Page[] = [
  { path: /^\/$/, answer: () => STATUS_PAGE },
  {
    path: /^\/overview\.json$/,
    answer: async ({ freshness }) => answerWith(await readOverview(freshness)),
  },
  { path: /^\/plot\.json$/, answer: plot },
  { path: /^\/(dashboards|sources)\/([^/]+)\/(badge\.svg|embed)$/, answer: showElsewhere },
  {
    path: /^\/metrics$/,
    answer: async ({ registry }) => answerAs(registry.contentType, await registry.metrics()),
  },
  // A restart would not bring a database back, so this says only that the process answers.
  { path: /^\/healthz$/, isOpen: true, answer: () => answerWith({ status: "ok" }) },
  {
    path: /^\/assets\/page\.js$/,
    isOpen: true,
    answer: async () => answerAs("text/javascript; charset=utf-8", await readAsset("page.js")),
  },
  {
    path: /^\/assets\/page\.css$/,
    isOpen: true,
    answer: async () => answerAs("text/css; charset=utf-8", await readAsset("page.css")),
  },
];
