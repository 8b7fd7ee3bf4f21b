import type { ReactElement } from "react";
import { parseDuration } from "../../core/shared.js";
import { IncidentItem, Pager, RangeChoice, useNowMs } from "../../react/shared.js";
import { counted } from "../wording.js";
import { hrefOfSource, hrefWith, Link, navigate } from "./address.js";
import type { Address, IncidentPage } from "./data.js";

interface IncidentsProps {
  incidents: IncidentPage | null;
  address: Address;
  /** Whose they are, where that is not plain from the screen. */
  scope?: string | false;
}

/** The shortest of the chart's ranges that goes back to a moment. */
function rangeHolding(since: string, nowMs: number): string {
  const agoMs = nowMs - Date.parse(since);
  return ["24h", "7d", "30d"].find((range) => agoMs < (parseDuration(range) ?? 0)) ?? "90d";
}

function IncidentList({ incidents }: { incidents: IncidentPage }) {
  const nowMs = useNowMs();
  return (
    <>
      <ul className="fk-incidents">
        {incidents.items.map((incident) => {
          const { source, tenant, since, label, dashboard } = incident;
          const chart = { tenant, range: rangeHolding(since, nowMs), dashboard };
          return (
            <IncidentItem key={JSON.stringify([source, tenant, since])} incident={incident}>
              <Link href={hrefOfSource(source, chart)}>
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

/** Those that have ended. The open ones are the first rows of the table above. */
export function Incidents({ incidents, address, scope }: IncidentsProps): ReactElement {
  return (
    <section className="card" aria-labelledby="incidents">
      <div className="toolbar">
        <h2 id="incidents">Past incidents {scope && <span className="muted">{scope}</span>}</h2>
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
        <p className="fk-empty">None ended in this time. Open ones lead the table, worst first.</p>
      ) : (
        <IncidentList incidents={incidents} />
      )}
    </section>
  );
}
