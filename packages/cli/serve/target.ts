import { adviseDuration, lacksRows } from "../../core/shared.js";
import { show, suggest } from "../../server/config/options.js";
import type { Observer, Sla, Source } from "../../server/observer.js";
import { toTenant } from "../../server/values.js";
import type { Address } from "../page/data.js";

/** An `sla` is that of the address's dashboard, if there is one. */
export type Target =
  | { kind: "list"; slas: ReadonlyMap<Source, Sla | undefined> }
  | { kind: "source"; source: Source; sla: Sla | undefined }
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
      slas: slas ?? new Map([...sources.values()].map((one) => [one, undefined])),
    };
  }
  const source = sources.get(address.source);
  if (!source) return missing("source", address.source, sources.keys());
  if (address.tenant !== null && toTenant(address.tenant) === null) {
    return { kind: "missing", message: `${show(address.tenant)} cannot be a tenant.` };
  }
  return { kind: "source", source, sla: slas?.get(source) };
}

/** After a check: a tenant that nobody lists and that has no data is most likely mistyped. */
export function withKnownTenant(observer: Observer, target: Target, tenant: string | null): Target {
  if (target.kind !== "source" || !target.source.isPerTenant || tenant === null) return target;
  const { source } = target;
  const reason = observer.entryOf(source, tenant)?.reading?.problem?.reason;
  if (!lacksRows(reason) && reason !== "not-found" && reason !== "no-record") return target;
  const known = observer.entriesOf(source).flatMap((entry) => entry.tenant ?? []);
  if (known.includes(tenant)) return target;
  const advice = known.length > 0 ? suggest(tenant, known) : "check its spelling";
  return { kind: "missing", message: `${source.label} has no tenant ${show(tenant)}; ${advice}` };
}
