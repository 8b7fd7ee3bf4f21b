export interface NoticeFields {
  text: string;
  url?: string;
  from?: string;
  until?: string;
  mute: boolean;
}

export interface NoticeWrite {
  source: string;
  /** Null for a shared source, and for all tenants. */
  tenant: string | null;
  isPerTenant: boolean;
  writeToken: string;
  /** Null ends the notice. */
  notice: NoticeFields | null;
}

/** Sets or ends a notice through the API. Gives what went wrong, in words, or null. */
export async function writeNotice(write: NoticeWrite): Promise<string | null> {
  const { source, tenant, isPerTenant, writeToken, notice } = write;
  const allTenants = isPerTenant && tenant === null;
  const path = `api/freshness/v1/datasets/${encodeURIComponent(source)}/notice`;
  try {
    const response = await fetch(!notice && allTenants ? `${path}?allTenants=true` : path, {
      method: notice ? "PUT" : "DELETE",
      headers: {
        authorization: `Bearer ${writeToken}`,
        "content-type": "application/json",
        ...(tenant !== null && { "freshness-tenant": encodeURIComponent(tenant) }),
      },
      body: notice && JSON.stringify({ ...notice, ...(allTenants && { allTenants }) }),
      signal: AbortSignal.timeout(15_000),
    });
    if (response.ok) return null;
    if (response.status === 401) return "That is not the write token.";
    return ((await response.json()) as { error: { message: string } }).error.message;
  } catch {
    return "The server did not answer. Try again.";
  }
}
