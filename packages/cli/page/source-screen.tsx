import type { ReactElement } from "react";
import type { Listing, TableQuery } from "../../core/shared.js";
import {
  FreshnessBadge,
  FreshnessTable,
  FreshnessTimeline,
  type HistoryRequest,
} from "../../react/index.js";
import { useSummary } from "../../react/shared.js";
import { hrefOfList, hrefWith, Link, navigate } from "./address.js";
import type { SourceScreen } from "./data.js";
import { Heading } from "./heading.js";
import { Incidents } from "./incidents.js";
import { Notices } from "./notices.js";
import { costColumn, OperatorNote } from "./operator-note.js";
import type { ScreenProps } from "./screen.js";
import { Snippets } from "./snippets.js";
import { SourceFacts, Trouble } from "./source-facts.js";
import { getJson } from "./token.js";
import { Warnings } from "./warnings.js";

type Props = ScreenProps<SourceScreen>;

function Tenants({ overview, address, listing }: Props & { listing: Listing }) {
  function change({ search, show, page }: TableQuery) {
    const isTyped = search !== address.tenants.search && address.tenants.search !== "";
    navigate(hrefWith({ tenantSearch: search, tenantShow: show, tenantPage: page }), isTyped);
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
        renderNote={(tenant) => <OperatorNote source={tenant} facts={overview.facts[tenant.id]} />}
        columns={[costColumn(overview)]}
      />
    </section>
  );
}

function History({ screen, shown, address }: Props) {
  const { dashboard } = shown;
  const isOnDashboard = screen.dashboards.some(({ id }) => id === dashboard);
  const whose = { source: screen.id, tenant: screen.tenant, dashboard };
  const load = ({ from, signal }: HistoryRequest) =>
    getJson(`history.json${hrefWith({ ...whose, from }, "")}`, signal);
  return (
    <section className="card history" aria-labelledby="history">
      <div className="toolbar">
        <h2 id="history">
          Age over time{" "}
          {isOnDashboard && <span className="muted">under the limit of {dashboard}</span>}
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
