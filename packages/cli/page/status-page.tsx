import { useEffect, useMemo, useState, useSyncExternalStore, type ReactElement } from "react";
import { rank } from "../../core/shared.js";
import { FreshnessBadge, FreshnessProvider, StaleBanner, useFreshness } from "../../react/index.js";
import { Dashboards } from "./dashboards.js";
import { originalId, type Overview } from "./data.js";
import { Incidents } from "./incidents.js";
import { Snippets } from "./snippets.js";
import { SourceHistory } from "./source-history.js";
import { SourceTable } from "./source-table.js";
import { getJson, rememberToken, TokenRefused } from "./token.js";

function SignIn({ onToken, isRetry }: { onToken: () => void; isRetry: boolean }) {
  function submit(form: FormData) {
    rememberToken((form.get("token") as string).trim());
    onToken();
  }
  return (
    <form className="card sign-in" action={submit}>
      <h1>Data freshness</h1>
      <label htmlFor="token">Read token</label>
      <input
        id="token"
        name="token"
        type="password"
        autoComplete="current-password"
        required
        pattern="\s*[!-~]+\s*"
      />
      {isRetry && <p role="alert">That is not the read token.</p>}
      <button>Open</button>
    </form>
  );
}

function onHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** What is chosen is in the address, so that it can be linked to. */
function useChoice() {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  const query = new URLSearchParams(hash.slice(1));
  return { dashboard: query.get("dashboard"), source: query.get("source") };
}

function Board({ overview }: { overview: Overview }) {
  const choice = useChoice();
  const dashboard = overview.dashboards.find(({ id }) => id === choice.dashboard);
  const ids = useMemo(
    () =>
      dashboard?.sources ??
      overview.snapshot.sources.map(({ id }) => id).filter((id) => id === originalId(id)),
    [overview, dashboard],
  );
  const { sources, state } = useFreshness(ids);
  const ranked = useMemo(() => rank(sources), [sources]);
  const chosen = ranked.find(({ id }) => originalId(id) === choice.source) ?? ranked[0];
  const labels = useMemo(
    () => new Map(sources.map(({ id, label }) => [originalId(id), label])),
    [sources],
  );
  const title = dashboard?.id ?? "Data freshness";
  useEffect(() => {
    document.title =
      state === "fresh" ? title : `${title} (${state === "warning" ? "late" : state})`;
  }, [title, state]);
  const linkTo = (source: string) =>
    `#${new URLSearchParams({ ...(dashboard && { dashboard: dashboard.id }), source })}`;

  // The details and the banner list each of their sources, and thousands would stall the page.
  const worst = ranked.slice(0, 100).map(({ id }) => id);
  return (
    <main>
      <header>
        {dashboard && <a href="#all">← All dashboards</a>}
        <h1>{title}</h1>
        <FreshnessBadge sources={worst} />
      </header>
      {dashboard ? (
        <StaleBanner sources={worst} />
      ) : (
        <Dashboards dashboards={overview.dashboards} />
      )}
      {chosen && <SourceHistory source={chosen} dashboard={dashboard?.id} />}
      <SourceTable key={dashboard?.id} sources={ranked} chosen={chosen?.id} linkTo={linkTo} />
      <section className="card">
        <h2>Incidents</h2>
        <Incidents
          incidents={overview.incidents?.filter(({ source }) => labels.has(source)) ?? null}
          nowMs={Date.parse(overview.snapshot.now)}
          nameOf={(source) => <a href={linkTo(source)}>{labels.get(source)}</a>}
        />
      </section>
      {dashboard && <Snippets dashboard={dashboard.id} />}
    </main>
  );
}

function Waiting() {
  return (
    <main>
      <header>
        <h1>Data freshness</h1>
        <FreshnessBadge />
      </header>
    </main>
  );
}

export function StatusPage(): ReactElement {
  const [overview, setOverview] = useState<Overview>();
  const [refusals, setRefusals] = useState(0);
  const [tries, setTries] = useState(0);

  // One poll serves the whole page, however many dashboards it shows.
  async function fetcher({ signal }: { signal: AbortSignal }) {
    try {
      const answer = await getJson<Overview>("overview.json", signal);
      // After the provider has the snapshot, or new sources would flash as unknown.
      setTimeout(setOverview, 0, answer);
      return answer.snapshot;
    } catch (error) {
      if (error instanceof TokenRefused) setRefusals(tries + 1);
      throw error;
    }
  }

  if (refusals > tries) return <SignIn isRetry={tries > 0} onToken={() => setTries(refusals)} />;
  return (
    <FreshnessProvider fetcher={fetcher} onNewData={() => {}}>
      {overview ? <Board overview={overview} /> : <Waiting />}
    </FreshnessProvider>
  );
}
