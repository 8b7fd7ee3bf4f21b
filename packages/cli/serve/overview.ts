import { adviseDuration, rollUp } from "../../core/shared.js";
import { show, suggest } from "../../server/config/options.js";
import type { Observer, Sla, Source } from "../../server/observer.js";
import { toTenant } from "../../server/values.js";
import type { Address, Overview, Screen } from "../page/data.js";
import { readOpenSince } from "./incident-pages.js";
import type { Parts } from "./parts.js";
import { Rows } from "./rows.js";
import { listScreen, sourceScreen, type Drawn } from "./screens.js";

export type Target =
  | { kind: "list"; slas: ReadonlyMap<Source, Sla> }
  | { kind: "source"; source: Source; sla: Sla }
  | { kind: "missing"; message: string };

function missing(what: string, id: string, known: Iterable<string>): Target {
  return {
    kind: "missing",
    message: `No ${what} ${show(id)} is configured; ${suggest(id, [...known])}`,
  };
}

/** What an address names. It never stands another source or dashboard in for one that is gone. */
export function targetOf(observer: Observer, address: Address): Target {
  const { sources, dashboards } = observer;
  const { unreadableRange: range } = address;
  if (range !== null) {
    return {
      kind: "missing",
      message: `range: cannot read ${show(range)}; ${adviseDuration(range)}`,
    };
  }
  const slas = address.dashboard === null ? undefined : dashboards.get(address.dashboard);
  if (address.dashboard !== null && !slas) {
    return missing("dashboard", address.dashboard, dashboards.keys());
  }
  if (address.source === null) {
    return {
      kind: "list",
      slas: slas ?? new Map([...sources.values()].map((one) => [one, one.sla])),
    };
  }
  const source = sources.get(address.source);
  if (!source) return missing("source", address.source, sources.keys());
  if (address.tenant !== null && toTenant(address.tenant) === null) {
    return { kind: "missing", message: `${show(address.tenant)} cannot be a tenant.` };
  }
  return { kind: "source", source, sla: slas?.get(source) ?? source.sla };
}

/** Checks what is due. A per-tenant source's tenants are left to the monitor, unless one is named. */
async function load({ freshness, observer }: Parts, address: Address): Promise<void> {
  const target = targetOf(observer, address);
  if (target.kind === "missing") return;
  const tenant = target.kind === "source" ? address.tenant : null;
  const sources = (target.kind === "source" ? [target.source] : [...target.slas.keys()])
    .filter(({ isPerTenant }) => !isPerTenant || tenant !== null)
    .map(({ id }) => id);
  await freshness.load({ sources, tenant });
}

function draw(observer: Observer, rows: Rows, target: Target, address: Address) {
  if (target.kind === "list") return listScreen(observer, rows, target.slas, address);
  if (target.kind === "source") {
    return sourceScreen(observer, rows, [target.source, target.sla], address);
  }
  return { screen: target, shown: new Map() } satisfies Drawn<Screen>;
}

/** An embed shows no tenant's data, so a per-tenant source has none. */
function embedOf({ access, settings }: Parts, target: Target, { dashboard }: Address) {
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
  const path = `dashboards/${encodeURIComponent(dashboard)}`;
  return describe(path, access.tokenFor({ dashboard }), target.slas.size);
}

/** All that the status page shows at an address, filtered and counted here. */
export async function readOverview(parts: Parts, address: Address): Promise<Overview> {
  const { observer, settings } = parts;
  await load(parts, address);
  // Looked up again, since a reload may have come meanwhile.
  const target = targetOf(observer, address);
  const rows = new Rows(observer, observer.now());
  const { screen, shown }: Drawn<Screen> = await draw(observer, rows, target, address);

  // In one order, so that a page whose rows only change places keeps its scope.
  const described = [...shown]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, row]) => ({ id, row, ...row.describe() }));
  const troubled = described.filter(
    ({ id, freshness }) => freshness.problem && id === freshness.id,
  );
  const since = await readOpenSince(
    observer,
    troubled.map(({ id }) => id).filter((id) => observer.sources.has(id)),
    screen.kind === "source" ? screen.tenant : null,
  );

  const sources = described.map(({ id, row, freshness }) => ({
    ...freshness,
    id,
    label: row.label,
    owner: row.owner,
  }));
  const nowMs = observer.now();
  return {
    snapshot: {
      version: 1,
      now: new Date(nowMs).toISOString(),
      dashboard: null,
      ...rollUp(sources, nowMs),
      sources,
    },
    facts: Object.fromEntries(
      described.map(({ id, facts }) => [id, { ...facts, since: since.get(id) ?? null }]),
    ),
    screen,
    failingDeliveries: observer.deliveries().filter(({ isFailing }) => isFailing),
    noticesNeed: !observer.store ? "store" : settings.writeToken ? null : "serve.writeToken",
    embed: embedOf(parts, target, address),
  };
}
