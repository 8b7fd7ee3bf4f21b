import express from "express";
import { toNodeListener } from "freshness-kit/server";
import { DIMENSIONS, ordersBy } from "./db";
import { freshness, handler } from "./freshness";
import { graphqlHandler } from "./graphql";
import { workspaceOf } from "./session";

const app = express();
app.use("/api/freshness", toNodeListener(handler));
app.all("/graphql", graphqlHandler);
for (const dimension of DIMENSIONS) {
  app.get(`/api/orders/${dimension}`, async (request, response) => {
    const tenant = workspaceOf(request.headers.cookie);
    const query = () => ordersBy(dimension, tenant);
    response.json(await freshness.loadWith({ sources: ["orders"], tenant }, query));
  });
}
app.use(express.static("dist"));
app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
