import type { ReactElement } from "react";
import { IncidentItem, Pager, RangeChoice } from "../../react/shared.js";
import { counted } from "../counted.js";
import { hrefOfSource, hrefWith, Link, navigate } from "./address.js";
import type { Address, IncidentPage } from "./data.js";

interface IncidentsProps {
  incidents: IncidentPage | null;
  address: Address;
  /** Whose they are, where that is not plain from the screen. */
  scope?: string | false;
}

function IncidentList({ incidents }: { incidents: IncidentPage }) {
  return (
    <>
      <ul className="fk-incidents">
        {incidents.items.map((incident) => {
          const { source, tenant, since, label } = incident;
          return (
            <IncidentItem key={JSON.stringify([source, tenant, since])} incident={incident}>
              <Link href={hrefOfSource(source, tenant)}>
                {tenant === null ? label : `${label} · ${tenant}`}
              </Link>
            </IncidentItem>
          );
        })}
      </ul>
      <Pager
        {...incidents}
        totalText={counted(incidents.total, "incident")}
        onPage={(incidentPage) => navigate(hrefWith({ incidentPage }))}
      />
    </>
  );
}

export function Incidents({ incidents, address, scope }: IncidentsProps): ReactElement {
  return (
    <section className="card" aria-labelledby="incidents">
      <div className="toolbar">
        <h2 id="incidents">Incidents {scope && <span className="muted">{scope}</span>}</h2>
        <RangeChoice
          range={address.range}
          onChange={(range) => navigate(hrefWith({ range, incidentPage: 1 }))}
        />
      </div>
      {!incidents ? (
        <p className="fk-empty">
          Incidents are not known: the store is missing or does not answer.
        </p>
      ) : incidents.total === 0 ? (
        <p className="fk-empty">No incidents in this time.</p>
      ) : (
        <IncidentList incidents={incidents} />
      )}
    </section>
  );
}
