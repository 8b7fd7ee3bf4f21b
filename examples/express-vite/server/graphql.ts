import { freshnessTypeDefs } from "freshness-kit/server";
import { buildSchema } from "graphql";
import { createHandler } from "graphql-http/lib/use/express";
import { freshness } from "./freshness";

const schema = buildSchema(`
  ${freshnessTypeDefs}
  type Query {
    freshness(dashboard: String!): FreshnessSnapshot!
  }
`);

const rootValue = {
  // Any name is safe: one that is not configured is unknown, and reaches no SQL.
  freshness: ({ dashboard }: { dashboard: "sales" }) => freshness.load({ dashboard }),
};

export const graphqlHandler = createHandler({ schema, rootValue });
