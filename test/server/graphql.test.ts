import { buildSchema, getNamedType, graphql, isObjectType } from "graphql";
import { expect, test } from "vitest";
import { freshnessTypeDefs } from "../../packages/server/index.js";
import { REASONS } from "../../packages/server/problems.js";
import { openapi } from "./http/openapi.js";
import { instance, iso, T0 } from "./support.js";

const schema = buildSchema(`${freshnessTypeDefs} 
  type Query { freshness: FreshnessSnapshot!, whole: FreshnessJSON! }`);

/** The tree of a type's field names. */
function fieldsOf(type) {
  const named = getNamedType(type);
  if (!isObjectType(named)) return null;
  const fields = Object.values(named.getFields());
  return Object.fromEntries(fields.map((field) => [field.name, fieldsOf(field.type)]));
}

function propertiesOf({ $ref, items, properties }) {
  if ($ref) return propertiesOf(openapi.components.schemas[$ref.split("/").at(-1)]);
  if (items) return propertiesOf(items);
  if (!properties) return null;
  return Object.fromEntries(
    Object.entries(properties).map(([name, one]) => [name, propertiesOf(one)]),
  );
}

const selectionOf = (tree) =>
  tree
    ? `{ ${Object.keys(tree)
        .map((name) => `${name} ${selectionOf(tree[name])}`)
        .join(" ")} }`
    : "";

const FIELDS = fieldsOf(schema.getType("FreshnessSnapshot"));

test("GraphQL and OpenAPI describe the same fields", () => {
  expect(FIELDS).toEqual(propertiesOf(openapi.components.schemas.Snapshot));
});

test("OpenAPI lists every reason", () => {
  expect(openapi.components.schemas.Reason.enum.toSorted()).toEqual(REASONS.toSorted());
});

test("a tenant's snapshot comes through GraphQL whole", async () => {
  const read = () => ({ asOf: iso(T0), notice: { text: "Reconnect", url: "/settings" } });
  const { freshness } = instance({ sources: { crm: { sla: "2h", perTenant: true, read } } });
  const snapshot = await freshness.load({ tenant: "acme" });
  const { data, errors } = await graphql({
    schema,
    source: `{ freshness ${selectionOf(FIELDS)} whole }`,
    rootValue: { freshness: snapshot, whole: snapshot },
  });
  expect(errors).toBeUndefined();
  expect(data.whole).toEqual(snapshot);
  expect(data.freshness).toMatchObject(snapshot);
  expect(data.freshness).toMatchObject({
    tenant: "acme",
    sources: [{ revision: expect.any(String), notice: { text: "Reconnect" } }],
  });
});
