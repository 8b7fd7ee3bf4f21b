import { Fragment, type ReactElement } from "react";
import type { TableColumn } from "../../react/index.js";
import { useNowMs, useWords } from "../../react/shared.js";
import { counted, numberText } from "../wording.js";
import { hrefOfSource, Link } from "./address.js";
import type { Named, OperatorFacts, Overview } from "./data.js";

const andMore = (count: number): string => (count > 0 ? ` and ${numberText(count)} more` : "");

/** "2 of 40 tenants not fresh: acme, globex". It is the worst of them whose times are shown. */
export function tenantsText({ counts, worst }: NonNullable<OperatorFacts["tenants"]>): string {
  const all = counted(counts.all, "tenant");
  if (worst.length === 0) return all;
  const names = worst.join(", ") + andMore(counts["not-fresh"] - worst.length);
  return `${numberText(counts["not-fresh"])} of ${all} not fresh: ${names}`;
}

export function Runbook({ url }: { url: string }): ReactElement {
  return (
    <a href={url} target="_blank" rel="noreferrer">
      Runbook
    </a>
  );
}

export function SourceLinks(props: { sources: Named[]; tenant?: string | null }): ReactElement[] {
  return props.sources.map(({ id, label }, at) => (
    <Fragment key={id}>
      {at > 0 && ", "}
      <Link href={hrefOfSource(id, { tenant: props.tenant ?? null })} data-source={id}>
        {label}
      </Link>
    </Fragment>
  ));
}

/** What a row tells an operator, and would not tell a reader. */
export function OperatorNote(props: Partial<OperatorFacts> & { isFresh: boolean }): ReactElement {
  const { fix, runbook, tenants, outage, freshSince, heldOpen = [], isFresh } = props;
  const { clockTime } = useWords();
  const nowMs = useNowMs();
  return (
    <>
      {tenants && tenants.counts.all > 0 && <small>{tenantsText(tenants)}</small>}
      {fix && (
        <small>
          <b>Fix:</b> {fix}
        </small>
      )}
      {outage && (
        <small>
          <SourceLinks sources={outage.named} />
          {andMore(outage.count - outage.named.length)}
        </small>
      )}
      {freshSince && isFresh && (
        <small>
          Fresh since {clockTime(freshSince, nowMs)}. Its incident stays open to see if that lasts.
        </small>
      )}
      {heldOpen.length > 0 && (
        <small>
          Fresh again, with the incident open to see if that lasts:{" "}
          {heldOpen.slice(0, 3).join(", ")}
          {andMore(heldOpen.length - 3)}
        </small>
      )}
      {runbook && !isFresh && (
        <small>
          <Runbook url={runbook} />
        </small>
      )}
    </>
  );
}

export function limitColumn({ facts }: Overview): TableColumn {
  return { header: "Limit", cell: ({ id }) => facts[id]?.limit?.text };
}
