import { ConfigError, isRecord, show, suggest } from "../config/options.js";
import type { Source } from "../config/source.js";
import { toTenant, type TenantInput } from "../config/tenant.js";
import { diagnose } from "../problems.js";
import type { Sla } from "../sla/sla.js";
import { withoutEntry } from "./assess.js";
import type { Assessment } from "./assessment.js";
import type { Entry } from "./entry.js";
import type { Registry } from "./registry.js";

/** Some sources, or a dashboard. Left out: every source. */
export type Scope<SourceId extends string = string, DashboardId extends string = string> = (
  | { sources: SourceId | readonly SourceId[]; dashboard?: undefined }
  | { dashboard: DashboardId; sources?: undefined }
  | { dashboard?: undefined; sources?: undefined }
) & {
  /** Whose data. Without one, per-tenant sources are unknown. */
  tenant?: TenantInput | null | undefined;
  /** A reader's "Check again": `load` checks at once, as far as the sources' cost allows. */
  check?: boolean | undefined;
  /** Not used. It is here so that what a page's `fetcher` is given can be passed on whole. */
  signal?: unknown;
};

/** One source of a scope, under the SLA that the scope holds it to. */
export type Selected =
  | { kind: "entry"; id: string; sla: Sla; entry: Entry }
  | { kind: "no-tenant"; id: string; sla: Sla; source: Source; assessment: Assessment }
  | { kind: "not-configured"; id: string; assessment: Assessment };

export interface Selection {
  dashboard: string | null;
  tenant: string | null;
  /** The scope has a `tenant`, if only a bad one, so its reader is a customer and not an operator. */
  isForTenant: boolean;
  /** In the order asked for. */
  items: Selected[];
  entries: Entry[];
}

const KEYS = ["sources", "dashboard", "tenant", "check", "signal"];
const NO_SOURCE = diagnose("not-configured");
const NO_DASHBOARD = diagnose("not-configured", {
  meaning: "No dashboard of this name is configured.",
});
const NO_TENANT = diagnose("no-tenant");

function checkScope(scope: unknown): void {
  if (!isRecord(scope)) {
    throw new ConfigError(
      ["scope"],
      `cannot read ${show(scope)}; use { dashboard } or { sources }`,
    );
  }
  for (const key in scope) {
    if (!KEYS.includes(key))
      throw new ConfigError([key], `is not an option; ${suggest(key, KEYS)}`);
  }
  if (scope.sources !== undefined && scope.dashboard !== undefined) {
    throw new ConfigError(["sources"], "cannot go with dashboard; keep one of them");
  }
}

/** What a request's parser gave in place of text, such as null or a list, names nothing. */
function asText(id: unknown): string {
  return typeof id === "string" ? id : show(id);
}

function notConfigured(given: unknown, diagnosis = NO_SOURCE): Selected {
  const id = asText(given);
  return { kind: "not-configured", id, assessment: withoutEntry(id, id, diagnosis) };
}

function itemsOf(
  registry: Registry,
  { dashboard, sources }: Scope,
  tenant: string | null,
): Selected[] {
  function selected(source: Source, sla = source.sla): Selected {
    const { id, label } = source;
    const entry = registry.entryOf(source, tenant);
    if (entry) return { kind: "entry", id, sla, entry };
    const assessment = withoutEntry(id, label, NO_TENANT, sla.limits !== null);
    return { kind: "no-tenant", id, sla, source, assessment };
  }

  if (dashboard !== undefined) {
    const slas = registry.dashboards.get(dashboard);
    if (!slas) return [notConfigured(dashboard, NO_DASHBOARD)];
    return [...slas].map(([source, sla]) => selected(source, sla));
  }
  if (sources === undefined)
    return [...registry.sources.values()].map((source) => selected(source));
  const ids: readonly string[] = Array.isArray(sources) ? sources : [sources];
  return [...new Set(ids)].map((id) => {
    const source = registry.sources.get(id);
    return source ? selected(source) : notConfigured(id);
  });
}

export function select(registry: Registry, scope: Scope = {}): Selection {
  checkScope(scope);
  const tenant = toTenant(scope.tenant);
  const items = itemsOf(registry, scope, tenant);
  return {
    dashboard: scope.dashboard === undefined ? null : asText(scope.dashboard),
    tenant,
    isForTenant: "tenant" in scope,
    items,
    entries: items.filter((item) => item.kind === "entry").map(({ entry }) => entry),
  };
}
