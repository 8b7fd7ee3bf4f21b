/** Small artifacts in the shape that dbt writes. */

export const limit = (count, period = "hour") => ({ count, period });
export const UNSET = { count: null, period: null };

export function source(name, overrides = {}) {
  const { source_name = "raw" } = overrides;
  return {
    unique_id: `source.shop.${source_name}.${name}`,
    resource_type: "source",
    package_name: "shop",
    source_name,
    name,
    identifier: name,
    database: "warehouse",
    schema: "raw",
    relation_name: `"warehouse"."raw"."${name}"`,
    loaded_at_field: "loaded_at",
    freshness: { warn_after: limit(1), error_after: limit(2), filter: null },
    meta: {},
    config: { enabled: true },
    ...overrides,
  };
}

function dependent(type, name, parents, overrides) {
  return {
    unique_id: `${type}.shop.${name}`,
    resource_type: type,
    package_name: "shop",
    name,
    depends_on: { nodes: parents.map(({ unique_id }) => unique_id) },
    ...overrides,
  };
}

export const model = (name, parents, overrides = {}) =>
  dependent("model", name, parents, {
    database: "warehouse",
    relation_name: `"warehouse"."raw"."${name}"`,
    ...overrides,
  });

export const exposure = (name, parents) =>
  dependent("exposure", name, parents, { label: "A label" });

export const metadata = (kind, version) => ({
  dbt_schema_version: `https://schemas.getdbt.com/dbt/${kind}/v${version}.json`,
  adapter_type: "postgres",
});

export function manifest(nodes, overrides = {}) {
  const ofType = (type) =>
    Object.fromEntries(
      nodes.filter((node) => node.resource_type === type).map((node) => [node.unique_id, node]),
    );
  return {
    metadata: metadata("manifest", 12),
    sources: ofType("source"),
    nodes: ofType("model"),
    exposures: ofType("exposure"),
    parent_map: Object.fromEntries(
      nodes.map((node) => [node.unique_id, node.depends_on?.nodes ?? []]),
    ),
    ...overrides,
  };
}
