import type { Config } from "../config/config.js";
import { ConfigError, isRecord, show, suggest } from "../config/options.js";
import { Slot } from "./slot.js";
import { notConfigured, type Judged, type View } from "./view.js";

/** Some sources, or a dashboard. Left out: every source. */
export type Scope<SourceId extends string = string, DashboardId extends string = string> =
  | { sources: SourceId | readonly SourceId[]; dashboard?: undefined }
  | { dashboard: DashboardId; sources?: undefined }
  | { dashboard?: undefined; sources?: undefined };

/** A source as one scope holds it. */
export interface Member {
  slot: Slot;
  view: View;
}

export interface Selection {
  dashboard: string | null;
  /** In the order asked for. An id that is not configured is already judged. */
  items: readonly (Member | Judged)[];
  members: readonly Member[];
}

export interface Scopes {
  /** Each source under its own SLA. */
  members: ReadonlyMap<string, Member>;
  dashboards: ReadonlyMap<string, Selection>;
  select(scope: Scope | undefined): Selection;
}

const KEYS = ["sources", "dashboard"];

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

export function createScopes(config: Config): Scopes {
  const members = new Map<string, Member>();
  for (const [id, source] of config.sources) {
    const slot = new Slot(source);
    members.set(id, { slot, view: slot.views[0] });
  }
  const selectionOf = (dashboard: string | null, items: Member[]): Selection => ({
    dashboard,
    items,
    members: items,
  });
  const everything = selectionOf(null, [...members.values()]);
  const dashboards = new Map<string, Selection>();
  for (const [name, slas] of config.dashboards) {
    const items = [...slas].map(([{ id }, sla]) => {
      const { slot } = members.get(id)!;
      return { slot, view: slot.viewUnder(sla) };
    });
    dashboards.set(name, selectionOf(name, items));
  }

  return {
    members,
    dashboards,
    select(scope = {}) {
      checkScope(scope);
      const { dashboard, sources } = scope;
      if (dashboard !== undefined) {
        return (
          dashboards.get(dashboard) ?? {
            dashboard: asText(dashboard),
            items: [notConfigured(asText(dashboard), "No dashboard of this name is configured.")],
            members: [],
          }
        );
      }
      if (sources === undefined) return everything;
      const ids = new Set([sources].flat());
      const items = [...ids].map((id) => members.get(id) ?? notConfigured(asText(id)));
      return { dashboard: null, items, members: items.filter((item) => "slot" in item) };
    },
  };
}
