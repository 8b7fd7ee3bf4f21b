import { readFile } from "node:fs/promises";
import type { EmbedData } from "../page/data.js";
import { escapeMarkup } from "./markup.js";

// Addresses are relative, so that a proxy can serve all of this below any path.

/** An empty icon, or the browser asks for /favicon.ico and is refused. */
const HEAD = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">`;

/** It holds no data, so it can be sent to a reader who has yet to give the token. */
export const STATUS_DOCUMENT = `<!doctype html>
<html lang="en"><head>${HEAD}<title>Data freshness</title>
<link rel="stylesheet" href="assets/page.css"><script defer src="assets/page.js"></script></head>
<body><div id="root"></div><noscript>This page needs JavaScript.</noscript></body></html>
`;

/** `search` is the request's own, so that the image gets the token and zone too. */
export function embedDocument(data: EmbedData, theme: string | null, search: string): string {
  const scheme = theme === "dark" || theme === "light" ? ` data-theme="${theme}"` : "";
  return `<!doctype html>
<html lang="en" class="embed"${scheme}><head>${HEAD}<title>Freshness of ${escapeMarkup(data.name)}</title>
<link rel="stylesheet" href="../../assets/page.css"><script defer src="../../assets/page.js"></script></head>
<body><div id="root" data-embed="${escapeMarkup(JSON.stringify(data))}"></div>
<noscript><img src="badge.svg${escapeMarkup(search)}" alt="Data freshness"></noscript></body></html>
`;
}

const assets = new Map<string, string>();

/** The page's script and stylesheet, which the build bundles with React inside. */
export async function readAsset(name: "page.js" | "page.css"): Promise<string> {
  const text =
    assets.get(name) ?? (await readFile(new URL(`../assets/${name}`, import.meta.url), "utf8"));
  assets.set(name, text);
  return text;
}
