const KEY = "freshness-kit token";

let token: string | null = null;

export function rememberToken(given: string): void {
  token = given;
  try {
    localStorage.setItem(KEY, given);
  } catch {
    // Storage may be switched off; the token then lasts as long as the page.
  }
}

/** Takes the read token out of the address, so that a copied link does not carry it. */
export function takeToken(): void {
  const url = new URL(location.href);
  const given = url.searchParams.get("token")?.replaceAll(" ", "+");
  if (given) {
    rememberToken(given);
    url.searchParams.delete("token");
    return history.replaceState(null, "", url);
  }
  try {
    token = localStorage.getItem(KEY);
  } catch {
    // As above.
  }
}

export class TokenRefused extends Error {}

export async function getJson<T>(path: string, signal: AbortSignal): Promise<T> {
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(path, { headers, signal });
  if (response.status === 401) throw new TokenRefused();
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json() as Promise<T>;
}
