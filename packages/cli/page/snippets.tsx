import type { ReactElement } from "react";
import { tokenHeaders } from "./token.js";

/** How to put a dashboard's freshness into a BI tool or a wiki. */
export function Snippets({ dashboard }: { dashboard: string }): ReactElement {
  const base = new URL(`dashboards/${encodeURIComponent(dashboard)}/`, location.href).href;
  // The page may be on a shared screen, so it does not print the token.
  const token = tokenHeaders().authorization ? "?token=READ_TOKEN" : "";
  return (
    <section className="card snippets">
      <h2>Show this elsewhere</h2>
      <p className="muted">A live frame, for BI tools</p>
      <code>{`<iframe src="${base}embed${token}" title="Data freshness" width="100%" height="180" style="border:0"></iframe>`}</code>
      <p className="muted">An image, for wikis and READMEs</p>
      <code>{`<img src="${base}badge.svg${token}" alt="Data freshness">`}</code>
    </section>
  );
}
