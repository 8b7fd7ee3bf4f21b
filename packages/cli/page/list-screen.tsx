import type { ReactElement } from "react";
import type { Listing, TableQuery } from "../../core/shared.js";
import { FreshnessTable } from "../../react/index.js";
import { useNowMs, useSummary, useWords } from "../../react/shared.js";
import { counted, numberText } from "../wording.js";
import { hrefOfDashboard, hrefWith, navigate } from "./address.js";
import { Dashboards } from "./dashboards.js";
import type { ListScreen, ScreenProps } from "./data.js";
import { Heading } from "./heading.js";
import { Incidents } from "./incidents.js";
import { limitColumn, OperatorNote, SourceLinks } from "./operator-note.js";
import { Snippets } from "./snippets.js";
import { Callout, Warnings } from "./warnings.js";

const TROUBLES = [
  ["stale", "stale"],
  ["unknown", "unknown"],
  ["warning", "late"],
  ["calm", "waiting or paused"],
] as const;

function headlineOf({ all, fresh, "not-fresh": notFresh }: Listing["counts"]): string {
  const sources = counted(all, "source");
  if (notFresh > 0) {
    return `${numberText(notFresh)} of ${sources} ${notFresh === 1 ? "is" : "are"} not fresh`;
  }
  if (fresh === 0) return all === 0 ? "No source is configured" : "No source has a limit";
  return fresh === all ? "Every source is fresh" : "Every source that has a limit is fresh";
}

/** The whole scope in one line, whatever the table's filters. */
function Headline({ screen: { counts, worst } }: { screen: ListScreen }) {
  const { state } = useSummary(worst ?? []);
  const parts = TROUBLES.filter(([filter]) => counts[filter] > 0).map(
    ([filter, word]) => `${numberText(counts[filter])} ${word}`,
  );
  return (
    <div className="headline">
      <Callout status={state} title={headlineOf(counts)}>
        {parts.length > 0 && <p>{parts.join(" · ")}</p>}
      </Callout>
    </div>
  );
}

/** All sources, or a dashboard's: what is wrong, and since when. */
export function List(props: ScreenProps<ListScreen>): ReactElement {
  const { screen, overview, shown, address, isDown } = props;
  const { dashboard } = shown;
  const checkedAt = useWords().clockTime(overview.snapshot.now, useNowMs());
  const isNarrowed = shown.sources.search !== "" || shown.sources.owner !== null;

  function change(query: TableQuery) {
    const isTyped = query.search !== address.sources.search && address.sources.search !== "";
    navigate(hrefWith({ ...query, incidentPage: 1 }), isTyped);
  }

  return (
    <>
      <Heading
        title={dashboard ?? "Data freshness"}
        worst={screen.worst}
        above={dashboard ? [{ name: "All sources", href: hrefOfDashboard(null) }] : []}
      >
        <p className="muted">As of {checkedAt}</p>
      </Heading>
      <Warnings overview={overview} isDown={isDown} />
      {!isDown && <Headline screen={screen} />}
      <Dashboards screen={screen} hasAll={shown.hasAllDashboards} />
      <section className="card" aria-labelledby="sources">
        <div className="toolbar">
          <h2 id="sources">
            Sources <span className="muted">worst first</span>
          </h2>
        </div>
        <FreshnessTable
          listing={screen.listing}
          query={address.sources}
          onQueryChange={change}
          renderName={(source) =>
            overview.facts[source.id]?.outage ? source.label : <SourceLinks sources={[source]} />
          }
          renderNote={({ id, status }) => (
            <OperatorNote {...overview.facts[id]} isFresh={status === "fresh"} />
          )}
          sinceOf={({ id }) => overview.facts[id]?.since}
          columns={[limitColumn(overview)]}
        />
      </section>
      <Incidents
        incidents={screen.incidents}
        address={address}
        scope={isNarrowed && "of the sources that match the search and owner"}
      />
      {overview.embed && <Snippets embed={overview.embed} />}
    </>
  );
}
