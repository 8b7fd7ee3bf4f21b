import type { ReactElement } from "react";
import type { Listing, SourceFreshness, TableQuery } from "../../core/shared.js";
import {
  FreshnessBadge,
  FreshnessTable,
  FreshnessTimeline,
  type HistoryRequest,
} from "../../react/index.js";
import { useSummary } from "../../react/shared.js";
import { hrefOfList, hrefWith, Link, navigate } from "./address.js";
import type { ScreenProps, SourceScreen } from "./data.js";
import { Heading } from "./heading.js";
import { Incidents } from "./incidents.js";
import { Notices } from "./notices.js";
import { limitColumn, OperatorNote } from "./operator-note.js";
import { Snippets } from "./snippets.js";
import { SourceFacts, Trouble } from "./source-facts.js";
import { getJson } from "./token.js";
import { Warnings } from "./warnings.js";

type Props = ScreenProps<SourceScreen>;

function Tenants({ screen, overview, address, listing }: Props & { listing: Listing }) {
  function change({ search, show, page }: TableQuery) {
    const isTyped = search !== address.tenants.search && address.tenants.search !== "";
    navigate(hrefWith({ tenantSearch: search, tenantShow: show, tenantPage: page }), isTyped);
  }
  function noteOf({ id, status }: SourceFreshness) {
    const facts = overview.facts[id];
    // The worst tenant's fix stands above the table, and often holds for all.
    const fix = facts?.fix === overview.facts[screen.id]?.fix ? null : facts?.fix;
    return <OperatorNote fix={fix} freshSince={facts?.freshSince} isFresh={status === "fresh"} />;
  }
  return (
    <section className="card" aria-labelledby="tenants">
      <div className="toolbar">
        <h2 id="tenants">Tenants</h2>
      </div>
      <FreshnessTable
        listing={listing}
        query={address.tenants}
        onQueryChange={change}
        renderName={({ label }) => (
          <Link href={hrefWith({ tenant: label })} data-tenant={label}>
            {label}
          </Link>
        )}
        renderNote={noteOf}
        sinceOf={({ id }) => overview.facts[id]?.since}
        columns={[limitColumn(overview)]}
      />
    </section>
  );
}

function History({ screen, overview, address }: Props) {
  const dashboard = overview.facts[screen.id]?.limit?.dashboard ?? null;
  const whose = { source: screen.id, tenant: screen.tenant, dashboard };
  const load = ({ from, signal }: HistoryRequest) =>
    getJson(`history.json${hrefWith({ ...whose, from }, "")}`, signal);
  return (
    <section className="card history" aria-labelledby="history">
      <div className="toolbar">
        <h2 id="history">
          Age over time {dashboard && <span className="muted">under the limit of {dashboard}</span>}
        </h2>
      </div>
      <FreshnessTimeline
        source={screen.id}
        range={address.range}
        onRangeChange={(range) => navigate(hrefWith({ range }))}
        loadHistory={load}
      />
    </section>
  );
}

/** Where an alert leads: one source, or one tenant of it. */
export function Source(props: Props): ReactElement {
  const { screen, overview, shown, address, isDown, reload } = props;
  const { id, tenant, tenants } = screen;
  const label = useSummary(id).sources[0]?.label ?? id;
  const facts = overview.facts[id];
  const above = [{ name: shown.dashboard ?? "All sources", href: hrefOfList() }];
  if (tenant !== null) above.push({ name: label, href: hrefWith({ tenant: null }) });
  return (
    <>
      <Heading title={tenant === null ? label : `${label} · ${tenant}`} worst={id} above={above}>
        <FreshnessBadge sources={id} />
      </Heading>
      <Warnings overview={overview} isDown={isDown} />
      <Trouble screen={screen} facts={facts} />
      <Notices screen={screen} needs={overview.noticesNeed} onChange={reload} />
      {tenants ? <Tenants {...props} listing={tenants} /> : <History {...props} />}
      {tenants && <Incidents incidents={screen.incidents} address={address} />}
      <SourceFacts screen={screen} facts={facts} />
      {overview.embed && <Snippets embed={overview.embed} />}
    </>
  );
}
