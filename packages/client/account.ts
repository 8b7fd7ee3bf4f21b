import type { Part } from "./holding.js";
import type { ClientSettings } from "./settings.js";
import { firstState, type State } from "./state.js";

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
  /** Its provider's snapshot, if that was given under other headers. */
  foreign?: Part["snapshot"];
}

/** A new client shows nothing that came under other headers, the `snapshot` option included. */
export function inherit(settings: ClientSettings, part: Part, legacy?: Legacy): Legacy {
  const { tenant } = settings;
  const { snapshot } = part;
  let state = firstState(part, tenant);
  if (!legacy || snapshot !== legacy.state.provider.part.snapshot)
    return { first: settings, state };

  const foreign = accountOf(legacy.first) === accountOf(settings) ? legacy.foreign : snapshot;
  if (foreign === snapshot) state = { ...state, latest: undefined };
  // The token may only have been renewed, and then the page's data is as old as it was.
  if (legacy.first.target === settings.target) {
    const { former = legacy.state } = legacy.state;
    const kept = { ...legacy.state.provider, part };
    state = snapshot || tenant ? { ...state, provider: kept } : { ...state, former };
  }
  return { first: settings, state, foreign };
}
