import { useState, type ReactElement } from "react";
import { isWorse, rollUpVerdicts, verdictOf } from "../../core/shared.js";
import { FreshnessBadge, useFreshness } from "../../react/index.js";
import type { DashboardEntry } from "./data.js";

const SHOWN_AT_FIRST = 12;

export function Dashboards({ dashboards }: { dashboards: DashboardEntry[] }): ReactElement | null {
  const [showsAll, setShowsAll] = useState(false);
  const byId = new Map(useFreshness().sources.map((source) => [source.id, verdictOf(source)]));
  if (dashboards.length === 0) return null;

  const judged = dashboards
    .map((dashboard) => {
      const limited = dashboard.sources
        .flatMap((id) => byId.get(id) ?? [])
        .filter(({ hasSla }) => hasSla);
      const { status } = rollUpVerdicts(limited);
      return {
        ...dashboard,
        status,
        troubled: limited.filter((one) => one.status !== "fresh").length,
      };
    })
    .sort((a, b) => Number(isWorse(b.status, a.status)) - Number(isWorse(a.status, b.status)));

  return (
    <section aria-label="Dashboards">
      <ul className="dashboards">
        {judged
          .slice(0, showsAll ? undefined : SHOWN_AT_FIRST)
          .map(({ id, sources, status, troubled }) => (
            <li key={id} className="card" data-status={status}>
              <a href={`#${new URLSearchParams({ dashboard: id })}`}>{id}</a>
              <p className="muted">
                {sources.length.toLocaleString()} {sources.length === 1 ? "source" : "sources"}
                {troubled > 0 && `, ${troubled.toLocaleString()} not fresh`}
              </p>
              <FreshnessBadge sources={sources} compact />
            </li>
          ))}
      </ul>
      {!showsAll && judged.length > SHOWN_AT_FIRST && (
        <button className="more" onClick={() => setShowsAll(true)}>
          Show all {judged.length.toLocaleString()} dashboards
        </button>
      )}
    </section>
  );
}
