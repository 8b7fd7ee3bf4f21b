import type { ReactElement, ReactNode } from "react";
import { statusAt, type SourceFreshness } from "../../core/shared.js";
import { FreshnessBadge } from "../../react/index.js";
import {
  lengthInWords,
  notFreshSince,
  useNowMs,
  useSummary,
  useWords,
} from "../../react/shared.js";
import { costText, counted, periodText } from "../wording.js";
import { hrefOfDashboard, hrefOfSource, Link } from "./address.js";
import { onDashboard, type Named, type OperatorFacts, type SourceScreen } from "./data.js";
import { Runbook, SourceLinks, tenantsText } from "./operator-note.js";
import { Callout } from "./warnings.js";

interface SourceProps {
  screen: SourceScreen;
  facts: OperatorFacts | undefined;
}

const TITLES: Record<string, string> = {
  warning: "Late",
  stale: "Stale",
  unknown: "Freshness unknown",
  "first-load": "Waiting for first load",
  paused: "Paused",
};

/** Since when, why, and what to do about it. Nothing while all is well. */
export function Trouble({ screen, facts }: SourceProps): ReactElement | null {
  const words = useWords();
  const nowMs = useNowMs();
  const [verdict] = useSummary(screen.id).verdicts;
  const title = verdict && TITLES[verdict.state];
  if (!title) return null;
  const { source, state, causes } = verdict;
  const since = notFreshSince(source, nowMs, facts?.since);
  return (
    <Callout status={state} title={title}>
      {since && (
        <p>
          Not fresh since {words.clockTime(since, nowMs)}, for{" "}
          {lengthInWords(nowMs - Date.parse(since), words)}.
        </p>
      )}
      {facts?.tenants && facts.tenants.worst.length > 0 && <p>{tenantsText(facts.tenants)}.</p>}
      {causes.length > 0 && <p>{causes.join(" ")}</p>}
      {facts?.fix && (
        <p>
          <b>Fix:</b> {facts.fix}
        </p>
      )}
      {(source.upstream || facts?.runbook) && (
        <p className="links">
          {source.upstream && (
            <Link href={hrefOfSource(source.upstream.id, { tenant: screen.tenant })}>
              Go to {source.upstream.label}
            </Link>
          )}
          {facts?.runbook && <Runbook url={facts.runbook} />}
        </p>
      )}
    </Callout>
  );
}

function Groups({ groups, problem }: Pick<SourceFreshness, "groups" | "problem">) {
  const { say, exactTime } = useWords();
  const nowMs = useNowMs();
  if (!groups) return null;
  const { count, oldest } = groups;
  // After a failed check, no group is known to be fresh.
  const failure = problem?.reason === "missing-group" ? null : problem;
  return (
    <>
      <h3>
        {count > oldest.length
          ? `The ${oldest.length} oldest of ${counted(count, "group")}`
          : "Groups"}
      </h3>
      <ul className="parts">
        {oldest.map((group) => {
          const status = statusAt({ ...group, problem: failure }, nowMs);
          return (
            <li key={JSON.stringify(group.key)}>
              <b>{group.key || say("unnamedGroup")}</b>
              <span className="muted">{group.asOf ? exactTime(group.asOf) : "No data"}</span>
              {/* Under no limit a group has a time, and no verdict. */}
              {(group.warnAt || !group.asOf) && (
                <span className="fk-tone verdict" data-status={status}>
                  {status === "warning" ? "late" : status}
                </span>
              )}
            </li>
          );
        })}
      </ul>
    </>
  );
}

export function SourceFacts({ screen, facts }: SourceProps): ReactElement {
  const { exactTime } = useWords();
  const [source] = useSummary(screen.id).sources;
  // The times of a source with many tenants are in the table of those.
  const own = screen.tenants ? undefined : source;
  const time = (at: string | null | undefined) => at && exactTime(at);
  const links = (sources: Named[] = []) =>
    sources.length > 0 && <SourceLinks sources={sources} tenant={screen.tenant} />;
  const { limit, costMs, runbook } = facts ?? {};
  const lines: [string, ReactNode][] = [
    ["Newest record", own && (periodText(own) ?? time(own.asOf))],
    ["Last sync", time(own?.lastSyncAt ?? own?.syncedAt)],
    ["Last failed run", time(own?.failedAt)],
    ["Loaded", time(own?.lastLoadedAt)],
    ["Checked", time(own?.measuredAt)],
    ["Due", time(own?.dueAt)],
    ["Limit", limit?.text],
    ["May be quiet for", screen.sync?.quietFor],
    ["Synced by", links(screen.sync?.by)],
    ["Owner", source?.owner],
    ["Check cost", own && costMs !== undefined && costText(costMs)],
    ["Id", <code key="id">{screen.id}</code>],
    ["Built from", links(screen.dependsOn)],
    ["When it is late", runbook && <Runbook url={runbook} />],
  ];
  return (
    <section className="card" aria-label="Facts">
      <dl>
        {lines.map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {own && <Groups groups={screen.groups} problem={own.problem} />}
      {screen.dashboards.length > 0 && <h3>On dashboards</h3>}
      <ul className="parts">
        {screen.dashboards.map(({ id, limit }) => (
          <li key={id}>
            <Link href={hrefOfDashboard(id)}>{id}</Link>
            <span className="muted">limit {limit}</span>
            <FreshnessBadge sources={onDashboard(screen.id, id)} compact />
          </li>
        ))}
      </ul>
    </section>
  );
}
