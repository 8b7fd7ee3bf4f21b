import type { ReactElement } from "react";
import { FreshnessBadge, FreshnessProvider, type Messages } from "../../react/index.js";
import { useClient, usePage } from "../../react/shared.js";
import { hrefOfDashboard, useSearch } from "./address.js";
import { parseAddress, type Address, type Overview } from "./data.js";
import { Heading } from "./heading.js";
import { List } from "./list-screen.js";
import { SignIn } from "./sign-in.js";
import { Source } from "./source-screen.js";
import { useArrival } from "./use-arrival.js";
import { useOverview, type Answer, type Polled } from "./use-overview.js";
import { Callout } from "./warnings.js";

/** The only table on a source's screen lists its tenants. */
const OF_TENANTS: Messages = {
  tableTitle: "Tenants",
  tableSearch: "Search tenants",
  tableSource: "Tenant",
  tableCount: { one: "{count} tenant", other: "{count} tenants" },
  noSources: "No tenant has been checked yet.",
};

const OF_FOLDED_ROWS: Messages = { tableCount: { one: "{count} row", other: "{count} rows" } };

function messagesFor({ screen }: Overview): Messages | undefined {
  if (screen.kind === "source") return OF_TENANTS;
  return screen.kind === "list" && screen.hasOutage ? OF_FOLDED_ROWS : undefined;
}

/** What tells one screen from another. Filters, pages and ranges do not. */
function screenIdOf({ dashboard, source, tenant }: Address): string {
  return JSON.stringify([dashboard, source, tenant]);
}

function Screen({ answer, outcome, reload }: Polled & { answer: Answer }) {
  const { overview } = answer;
  const { screen } = overview;
  const shown = parseAddress(answer.search);
  const current = parseAddress(useSearch());
  const isDown = usePage(useClient(), (page) => page.isDown) || outcome === "failed";
  // Controls run ahead of the answer only on this screen, and only while one can be expected.
  const address = !isDown && screenIdOf(current) === screenIdOf(shown) ? current : shown;
  const props = { overview, shown, address, reload, isDown };
  if (screen.kind === "list") return <List screen={screen} {...props} />;
  if (screen.kind === "source") return <Source screen={screen} {...props} />;
  return (
    <>
      <Heading title="Not found" above={[{ name: "All sources", href: hrefOfDashboard(null) }]} />
      <Callout status="unknown" title={screen.message} />
    </>
  );
}

export function StatusPage(): ReactElement {
  const polled = useOverview();
  const { answer, outcome, fetcher, reload } = polled;
  const shown = answer && parseAddress(answer.search);
  useArrival(shown);
  if (outcome === "refused") return <SignIn onToken={reload} />;
  return (
    <FreshnessProvider
      // On another screen, the same id may be another tenant's, or under another limit.
      key={shown && screenIdOf(shown)}
      snapshot={answer?.overview.snapshot}
      fetcher={fetcher}
      messages={answer && messagesFor(answer.overview)}
      // The page shows no data of its own, so it is never behind.
      onNewData={() => true}
    >
      <main>
        {answer ? (
          <Screen {...polled} answer={answer} />
        ) : (
          <Heading title="Data freshness">
            <FreshnessBadge />
          </Heading>
        )}
      </main>
    </FreshnessProvider>
  );
}
