/** Stands in for your own session code. */
export function workspaceOf(cookie: string | null | undefined): string {
  return cookie?.includes("workspace=globex") ? "globex" : "acme";
}
