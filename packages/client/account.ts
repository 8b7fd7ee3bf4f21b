import type { FreshnessSnapshot } from "../core/shared.js";
import type { ClientSettings } from "./settings.js";
import { emptyState, withPageSnapshot, type State } from "./state.js";
import type { Tools } from "./tools.js";

const functionIds = new WeakMap<object, number>();
let lastId = 0;

export function newId(): number {
  return ++lastId;
}

function idOf(value: unknown): number | undefined {
  if (typeof value !== "function") return undefined;
  if (!functionIds.has(value)) functionIds.set(value, newId());
  return functionIds.get(value);
}

/** Who asks, as far as the options tell. Cookies do not, which is what `tenant` is for. */
function accountOf({ credentials, headersDigest, headers }: ClientSettings): string {
  return JSON.stringify([credentials, headersDigest, idOf(headers)]);
}

/** Which server is asked, by whom and for which tenant. Only one audience shares anything. */
export function audienceOf(settings: ClientSettings): string {
  const { endpoint, fetcher, tenant } = settings;
  return JSON.stringify([endpoint, idOf(fetcher), tenant, accountOf(settings)]);
}

/** What a client leaves to the one that replaces it. */
export interface Legacy {
  /** What it was created with. */
  first: ClientSettings;
  state: State;
  snapshot?: FreshnessSnapshot;
  /** That snapshot was given under other headers. */
  isSnapshotForeign: boolean;
}

/** A new client shows nothing that came under other headers, the `snapshot` option included. */
export function inherit(
  settings: ClientSettings,
  { replaceEqualDeep }: Tools,
  legacy?: Legacy,
): Legacy {
  const { tenant } = settings;
  const snapshot = replaceEqualDeep(legacy?.snapshot, settings.snapshot);
  const isOtherAccount = legacy && accountOf(legacy.first) !== accountOf(settings);
  const isSnapshotForeign = Boolean(
    snapshot && snapshot === legacy?.snapshot && (isOtherAccount || legacy.isSnapshotForeign),
  );

  let state = emptyState(tenant);
  if (snapshot) state = withPageSnapshot(state, snapshot);
  if (isSnapshotForeign) state = { ...state, latest: undefined };
  // The token may only have been renewed, and then the page's data is as old as it was.
  if (legacy?.first.target === settings.target && snapshot === legacy.snapshot) {
    const { onPage, former = legacy.state } = legacy.state;
    state = snapshot || tenant ? { ...state, onPage } : { ...state, former };
  }
  return { first: settings, state, snapshot, isSnapshotForeign };
}
