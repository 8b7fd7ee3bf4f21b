import { rollUp } from "../../core/shared.js";
import { limitText, type Observer } from "../../server/observer.js";
import type { Address, Limit, Overview, Screen } from "../page/data.js";
import { readOpenIncidents } from "./incident-pages.js";
import type { Site } from "./site.js";
import { Rows, type Row } from "./rows.js";
import { listScreen, sourceScreen, type Drawn } from "./screens.js";
import { targetOf, withKnownTenant, type Target } from "./target.js";

/** Checks what is due. A per-tenant source's tenants are left to the monitor, unless one is named. */
async function load(
  { freshness, observer }: Site,
  address: Address,
  check: boolean,
): Promise<void> {
  const target = targetOf(observer, address);
  if (target.kind === "missing") return;
  const tenant = target.kind === "source" ? address.tenant : null;
  const sources = (target.kind === "source" ? [target.source] : [...target.slas.keys()])
    .filter(({ isPerTenant }) => !isPerTenant || tenant !== null)
    .map(({ id }) => id);
  await freshness.load({ sources, tenant, check });
}

function draw(observer: Observer, rows: Rows, target: Target, address: Address) {
  if (target.kind === "list") return listScreen(observer, rows, target.slas, address);
  if (target.kind === "source") return sourceScreen(observer, rows, target, address);
  return { screen: target, shown: new Map() } satisfies Drawn<Screen>;
}

/** An embed shows no tenant's data, so a per-tenant source has none. */
function embedOf({ access, settings }: Site, target: Target, { dashboard }: Address) {
  const describe = (path: string, token: string | undefined, sourceCount: number) => ({
    path,
    baseUrl: settings.url ?? null,
    token: (settings.readToken && token) ?? null,
    sourceCount,
  });
  if (target.kind === "source" && !target.source.isPerTenant) {
    const { id } = target.source;
    return describe(`sources/${encodeURIComponent(id)}`, access.tokenFor({ sources: id }), 1);
  }
  if (target.kind !== "list" || dashboard === null) return null;
  const perTenant = [...target.slas.keys()].find(({ isPerTenant }) => isPerTenant);
  if (perTenant) return { perTenantSource: perTenant.label };
  const path = `dashboards/${encodeURIComponent(dashboard)}`;
  return describe(path, access.tokenFor({ dashboard }), target.slas.size);
}

function limitOf({ source, sla }: Row, { dashboard }: Address): Limit {
  const names = source.dashboards.flatMap(([name, its]) => (its === sla ? name : []));
  const setter = names.find((name) => name === dashboard) ?? names[0] ?? null;
  if (sla === source.sla) return { text: limitText(sla), dashboard: null };
  return { text: `${limitText(sla)} on ${setter}`, dashboard: setter };
}

/** All that the status page shows at an address, filtered and counted here. `check` is "Check again". */
export async function readOverview(
  site: Site,
  address: Address,
  check: boolean,
): Promise<Overview> {
  const { observer, settings } = site;
  await load(site, address, check);
  // Looked up again, since a reload may have come meanwhile.
  const target = withKnownTenant(observer, targetOf(observer, address), address.tenant);
  const rows = new Rows(observer, observer.now());
  const { screen, shown }: Drawn<Screen> = await draw(observer, rows, target, address);

  // In one order, so that a page whose rows only change places keeps its scope.
  const described = [...shown]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, row]) => ({ id, row, ...rows.describe(row) }));
  const tenant = screen.kind === "source" ? screen.tenant : null;
  const open = await readOpenIncidents(
    observer,
    described.map(({ row }) => row.source),
    tenant,
  );
  const facts = described.map(({ id, row, freshness, facts }) => {
    const incidents = open.get(row.source.id) ?? [];
    const { since, freshSince } = incidents.find((one) => one.tenant === row.entry?.tenant) ?? {};
    const held = facts.tenants
      ? { heldOpen: incidents.flatMap((one) => (one.freshSince && one.tenant) || []) }
      : { freshSince };
    const limit = facts.outage ? null : limitOf(row, address);
    return [id, { ...facts, ...held, limit, ...(freshness.problem && { since }) }] as const;
  });

  const sources = described.map(({ id, freshness }) => ({ ...freshness, id }));
  const nowMs = observer.now();
  return {
    snapshot: {
      version: 1,
      now: new Date(nowMs).toISOString(),
      dashboard: null,
      tenant,
      ...rollUp(sources, nowMs),
      sources,
    },
    facts: Object.fromEntries(facts),
    screen,
    failingDeliveries: observer.deliveries().filter(({ isFailing }) => isFailing),
    noticesNeed: !observer.store ? "store" : settings.writeToken ? null : "serve.writeToken",
    embed: embedOf(site, target, address),
  };
}
