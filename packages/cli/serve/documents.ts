import { readFile } from "node:fs/promises";
import { dayText, timeText } from "../../monitor/shared.js";
import type { HttpError } from "../../server/http/index.js";
import type { EmbedData } from "../page/data.js";
import { escapeMarkup } from "./markup.js";
import { respond } from "./respond.js";

// Addresses are relative, so that a proxy can serve all of this below any path.

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'";

function respondHtml(document: string, policy: string, refusal?: HttpError): Response {
  // The address may hold a token, so it goes to no other site.
  const own = { "content-security-policy": policy, "referrer-policy": "no-referrer" };
  const headers = { ...refusal?.headers, ...own };
  return respond("text/html; charset=utf-8", document, { status: refusal?.status, headers });
}

/** An empty icon, or the browser asks for /favicon.ico and is refused. */
const HEAD = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">`;

const STATUS_DOCUMENT = `<!doctype html>
<html lang="en"><head>${HEAD}<title>Data freshness</title>
<link rel="stylesheet" href="assets/page.css"><script defer src="assets/page.js"></script></head>
<body><div id="root"></div><noscript>This page needs JavaScript.</noscript></body></html>
`;

/** It holds no data, so it also goes with a refusal, and then asks for the token. */
export function respondStatusPage(refusal?: HttpError): Response {
  return respondHtml(STATUS_DOCUMENT, `${POLICY}; frame-ancestors 'none'`, refusal);
}

function frame(title: string, theme: string | undefined, head: string, body: string): string {
  const scheme = theme === "dark" || theme === "light" ? ` data-theme="${theme}"` : "";
  // A notice's link would otherwise open inside the frame.
  return `<!doctype html>
<html lang="en" class="embed"${scheme}><head>${HEAD}<title>${escapeMarkup(title)}</title><base target="_blank">
<link rel="stylesheet" href="../../assets/page.css">${head}</head>
<body>${body}</body></html>
`;
}

/** Without scripts nothing ends a notice, so it says when it holds. */
function noticeLines({ snapshot, timeZone = "UTC" }: EmbedData): string[] {
  const at = (word: string, iso: string | null): string =>
    iso ? ` ${word} ${dayText(iso, timeZone)} ${timeText(iso, timeZone)}.` : "";
  return snapshot.sources.flatMap(({ label, notice }) =>
    notice ? `${label}: ${notice.text}${at("From", notice.from)}${at("Until", notice.until)}` : [],
  );
}

/** Without scripts it shows the image, which changes at its deadlines by itself. */
export function respondEmbed(data: EmbedData, theme: string | undefined): Response {
  const { name, token, timeZone } = data;
  const image = `badge.svg?${new URLSearchParams({ token, ...(timeZone && { timeZone }) })}`;
  const notices = noticeLines(data).map((line) => `<p>${escapeMarkup(line)}</p>`);
  const document = frame(
    `Freshness of ${name}`,
    theme,
    `<script defer src="../../assets/page.js"></script>`,
    `<div id="root" data-embed="${escapeMarkup(JSON.stringify(data))}"></div>
<noscript><main><img src="${escapeMarkup(image)}" alt="Data freshness">${notices.join("")}</main></noscript>`,
  );
  return respondHtml(document, POLICY);
}

/** For whoever looks at a frame that cannot be drawn. */
export function respondEmbedRefusal(refusal: HttpError, theme: string | undefined): Response {
  const title = "Data freshness cannot be shown";
  const banner = `<div class="fk-banner" data-status="unknown"><div class="fk-summary"><h1>${title}</h1><p>${escapeMarkup(refusal.message)}</p></div></div>`;
  return respondHtml(frame(title, theme, "", `<main>${banner}</main>`), POLICY, refusal);
}

const assets = new Map<string, string>();

/** The page's script and stylesheet, which the build bundles with React inside. */
export async function readAsset(name: "page.js" | "page.css"): Promise<string> {
  const text =
    assets.get(name) ?? (await readFile(new URL(`../assets/${name}`, import.meta.url), "utf8"));
  assets.set(name, text);
  return text;
}
