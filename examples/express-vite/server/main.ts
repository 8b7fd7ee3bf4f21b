import express from "express";
import { createHandler, toNodeListener } from "freshness-kit/server";
import { freshness, pool } from "./freshness";
import { graphqlHandler } from "./graphql";

const app = express();
app.use("/api/freshness", toNodeListener(createHandler(freshness, { public: true })));
app.all("/graphql", graphqlHandler);
app.get("/api/orders", async (_, response) => {
  const { rows } = await pool.query("SELECT count(*) FROM orders");
  response.json(rows[0]);
});
app.use(express.static("dist"));
app.listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
