import type { Workspace } from "./shop";

/** Gets a workspace's JSON from the demo's server, or posts `body` to it. */
export async function api<T>(workspace: Workspace, path: string, body?: object): Promise<T> {
  const response = await fetch(`/api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { workspace, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}
