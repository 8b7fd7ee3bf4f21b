import { createServer } from "node:http";
import pg from "pg";
import { postgres } from "../../dist/databases/postgres/index.js";
import { createFreshness, createHandler, toNodeListener } from "../../dist/server/index.js";
import { sourcesFor } from "../database.js";

const [kind, url, ...tables] = process.argv.slice(2);
const freshness = createFreshness({
  database: postgres(new pg.Pool({ connectionString: url })),
  sources: sourcesFor(tables),
  dashboards: { sales: tables },
});
const handler = createHandler(
  freshness,
  kind === "guarded" ? { authorize: () => true } : { public: true },
);
const answer = await handler(new Request("http://localhost/api/freshness?dashboard=sales"));
const body = Buffer.from(await answer.arrayBuffer());
const headers = { ...Object.fromEntries(answer.headers), "content-length": body.length };

const bare = (_, response) => response.writeHead(200, headers).end(body);
const server = createServer(kind === "bare" ? bare : toNodeListener(handler));
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
