const KEY = "freshness-kit token";

type Origin = "link" | "form" | "storage";

/** The read tokens to try, in order. An old link's must not displace one that still works. */
const candidates: { token: string; origin: Origin }[] = [];

/** Where the tokens came from that the server has refused. */
export const refusedTokens = new Set<Origin>();

export const hasToken = (): boolean => candidates.length > 0;

/** Storage may be switched off; a token then lasts as long as the page. */
function withStorage<T>(work: (storage: Storage) => T): T | undefined {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

export function tryToken(token: string): void {
  refusedTokens.clear();
  candidates.unshift({ token, origin: "form" });
}

/** Takes the read token out of the address, so that a copied link does not carry it. */
export function findTokens(): void {
  const url = new URL(location.href);
  const given = url.searchParams.get("token")?.replaceAll(" ", "+");
  const stored = withStorage((storage) => storage.getItem(KEY));
  if (given) candidates.push({ token: given, origin: "link" });
  if (stored) candidates.push({ token: stored, origin: "storage" });
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
  // Signing out in one tab signs out of all.
  addEventListener("storage", ({ key, newValue }) => key === KEY && !newValue && location.reload());
}

export function signOut(): void {
  withStorage((storage) => storage.removeItem(KEY));
  location.reload();
}

export class TokenRefused extends Error {}

export async function getJsonWith<T>(
  token: string | undefined,
  path: string,
  signal: AbortSignal,
): Promise<T> {
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(path, { headers, signal });
  if (response.status === 401) throw new TokenRefused();
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json() as Promise<T>;
}

/** Asks with the first token that the server accepts, and remembers that one. */
export async function getJson<T>(path: string, signal: AbortSignal): Promise<T> {
  const [tried] = candidates;
  try {
    const answer = await getJsonWith<T>(tried?.token, path, signal);
    if (tried && tried.origin !== "storage") {
      withStorage((storage) => storage.setItem(KEY, tried.token));
      tried.origin = "storage";
    }
    return answer;
  } catch (error) {
    if (!tried || !(error instanceof TokenRefused)) throw error;
    refusedTokens.add(tried.origin);
    if (candidates[0] === tried) candidates.shift();
    if (!hasToken()) throw error;
    return getJson(path, signal);
  }
}
