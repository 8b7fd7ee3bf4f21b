import type { ReactElement } from "react";
import type { SourceFreshness } from "../../core/shared.js";
import type { TableColumn } from "../../react/index.js";
import { counted, numberText } from "../counted.js";
import type { OperatorFacts, Overview } from "./data.js";
import { costText } from "./text.js";

/** "2 of 40 tenants not fresh: acme, globex". It is the worst of them whose times are shown. */
export function tenantsText({ counts, worst }: NonNullable<OperatorFacts["tenants"]>): string {
  const all = counted(counts.all, "tenant");
  if (worst.length === 0) return all;
  const more = counts["not-fresh"] - worst.length;
  const names = worst.join(", ") + (more > 0 ? ` and ${numberText(more)} more` : "");
  return `${numberText(counts["not-fresh"])} of ${all} not fresh: ${names}`;
}

export function Runbook({ url }: { url: string }): ReactElement {
  return (
    <a className="runbook" href={url} target="_blank" rel="noreferrer">
      Runbook
    </a>
  );
}

/** What a row tells an operator, and would not tell a reader. */
export function OperatorNote(props: {
  source: SourceFreshness;
  facts?: OperatorFacts;
}): ReactElement {
  const { fix, runbook, tenants } = props.facts ?? {};
  return (
    <>
      {tenants && tenants.counts.all > 0 && <small>{tenantsText(tenants)}</small>}
      {fix && (
        <small>
          <b>Fix:</b> {fix}
        </small>
      )}
      {runbook && props.source.status !== "fresh" && (
        <small>
          <Runbook url={runbook} />
        </small>
      )}
    </>
  );
}

export function costColumn({ facts }: Overview): TableColumn {
  return { header: "Check cost", cell: ({ id }) => costText(facts[id]?.costMs) };
}
