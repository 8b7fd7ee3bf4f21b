import { freshnessTypeDefs } from "freshness-kit/server";
import { buildSchema } from "graphql";
import { createHandler } from "graphql-http/lib/use/express";
import { freshness } from "./freshness";
import { workspaceOf } from "./session";

const schema = buildSchema(`
  ${freshnessTypeDefs}
  type Query {
    freshness(check: Boolean! = false): FreshnessJSON!
  }
`);

const rootValue = {
  freshness: ({ check }: { check: boolean }, { tenant }: { tenant: string }) =>
    freshness.load({ tenant, check }),
};

export const graphqlHandler = createHandler({
  schema,
  rootValue,
  context: ({ raw }) => ({ tenant: workspaceOf(raw.headers.cookie) }),
});
