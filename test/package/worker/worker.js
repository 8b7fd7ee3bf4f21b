import { createFreshness, createHandler } from "freshness-kit/server";
import { sqlEngine } from "freshness-kit/sql";

/** Every fetch goes to the test's own server, which runs the SQL on SQLite. */
async function send(path, body, signal) {
  const init = { method: "POST", body: JSON.stringify(body), signal };
  const response = await fetch(`http://database${path}`, init);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const engine = (path) =>
  sqlEngine({
    dialect: "sqlite",
    concurrency: 2,
    query: (sql, { signal }) => send(path, [sql], signal),
  });

const store = {
  ...engine("/store"),
  query: (sql, { signal }) => send("/store", [sql], signal),
  transact: (statements, { signal }) => send("/store", statements, signal),
};

/** As in a real worker, an instance outlives the request that made it. */
const apps = new Map();

function appOf(name) {
  const freshness = createFreshness({
    name,
    database: engine("/data"),
    store: name.includes("store") ? store : undefined,
    wait: "300ms",
    defaults: { sla: "2h" },
    sources: {
      a: { table: "orders", column: "at" },
      b: { table: "orders", expression: "at" },
      c: { query: "SELECT max(at) FROM orders" },
      d: {
        read: async ({ signal }) => (await send("/data", ["SELECT at FROM orders"], signal))[0][0],
      },
    },
  });
  return { freshness, handler: createHandler(freshness, { basePath: `/${name}`, public: true }) };
}

export default {
  async fetch(request, _env, context) {
    const { pathname, searchParams } = new URL(request.url);
    const name = pathname.slice(1);
    if (!apps.has(name)) apps.set(name, appOf(name));
    const { freshness, handler } = apps.get(name);
    if (searchParams.has("setup")) await freshness.setup();
    if (!searchParams.has("waitUntil")) return handler(request);
    return handler(request, { waitUntil: (work) => context.waitUntil(work) });
  },
};
