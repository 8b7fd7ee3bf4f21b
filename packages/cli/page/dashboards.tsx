import type { ReactElement } from "react";
import { FreshnessTile } from "../../react/index.js";
import { counted, numberText } from "../wording.js";
import { hrefOfDashboard, hrefWith, Link } from "./address.js";
import type { DashboardTile, ListScreen } from "./data.js";

function describe({ counts }: DashboardTile, isFresh: boolean): string {
  const all = counted(counts.all, "source");
  if (counts["not-fresh"] > 0) return `${numberText(counts["not-fresh"])} of ${all} not fresh`;
  return isFresh ? `${all}, none late` : all;
}

interface DashboardsProps {
  screen: ListScreen;
  hasAll: boolean;
}

export function Dashboards({ screen, hasAll }: DashboardsProps): ReactElement | null {
  const { dashboards, dashboardCount } = screen;
  if (dashboards.length === 0) return null;
  return (
    <section aria-labelledby="dashboards">
      <div className="toolbar">
        <h2 id="dashboards">Dashboards</h2>
        {(hasAll || dashboardCount > dashboards.length) && (
          <Link href={hrefWith({ dashboards: hasAll ? null : "all" })}>
            {hasAll ? "Show the worst" : `Show all ${numberText(dashboardCount)}`}
          </Link>
        )}
      </div>
      <ul className="dashboards">
        {dashboards.map((tile) => (
          <li key={tile.id}>
            <FreshnessTile className="card" sources={tile.worst ?? []}>
              {({ state }) => (
                <>
                  <Link href={hrefOfDashboard(tile.id)} data-dashboard={tile.id}>
                    {tile.id}
                  </Link>
                  <p className="muted">{describe(tile, state === "fresh")}</p>
                </>
              )}
            </FreshnessTile>
          </li>
        ))}
      </ul>
    </section>
  );
}
