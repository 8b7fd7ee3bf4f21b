import type { RunQuery } from "../../server/database.js";

/** A workaround: the client has no public way to tell what it was made with. */
interface ClientInternals {
  clientClickHouseSettings?: object;
  sessionId?: string;
  role?: string | string[];
  connection?: {
    params?: {
      url?: URL;
      database?: string;
      auth?: { username?: string };
      http_headers?: object;
      tls?: unknown;
      http_agent?: unknown;
      fetch?: unknown;
    };
  };
}

/** Where a public certificate vouches for the host's name, and nothing else can choose the server or the user. */
function addressOf({ connection, role }: ClientInternals): unknown[] | undefined {
  const {
    url,
    database,
    auth,
    http_headers = {},
    tls,
    http_agent,
    fetch,
  } = connection?.params ?? {};
  const hasOwnTransport = tls || http_agent || fetch || Object.keys(http_headers).length > 0;
  if (url?.protocol !== "https:" || !auth?.username || hasOwnTransport) return undefined;
  return [url.host, url.pathname, database, auth.username, role];
}

/**
 * A host's name, such as `clickhouse-0`, can be another cluster's too, so it takes the server's own
 * id. That came with ClickHouse 21.9; an older server shares its readings with nobody.
 */
async function askServer(run: RunQuery): Promise<unknown> {
  const [[hasId] = []] = await run(
    "SELECT count() FROM system.functions WHERE name = 'serverUUID'",
  );
  if (!Number(hasId)) return undefined;
  return run("SELECT serverUUID(), currentDatabase(), currentUser(), enabledRoles()");
}

export async function identify(
  run: RunQuery,
  client: object,
  billed: boolean,
): Promise<string | null> {
  const internals = client as ClientInternals;
  // A row policy can read a setting of the client's, or one that the app has set in its session.
  const { clientClickHouseSettings: settings, sessionId } = internals;
  if (!settings || sessionId) return null;
  // To ask a service that idles would wake it.
  const server = (billed && addressOf(internals)) || (await askServer(run));
  return server ? `${JSON.stringify(server)}\n${JSON.stringify(settings)}` : null;
}
