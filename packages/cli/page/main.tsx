import { createRoot } from "react-dom/client";
import type { EmbedData } from "./data.js";
import { Embed } from "./embed.js";
import { StatusPage } from "./status-page.js";
import { findTokens } from "./token.js";

export function start(): void {
  const element = document.getElementById("root");
  if (!element) return;
  const root = createRoot(element);
  const { embed } = element.dataset;
  if (embed) return root.render(<Embed {...(JSON.parse(embed) as EmbedData)} />);
  findTokens();
  // The page puts the reader back at their row itself, once that row has come.
  history.scrollRestoration = "manual";
  root.render(<StatusPage />);
}
