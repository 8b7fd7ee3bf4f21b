import { numbered } from "./tenfold.js";

/** 10 kB for each model, a source for every 10 and an exposure for every 50. */
export function manifestText(models) {
  const sources = models / 10;
  const parentsOf = (at) =>
    at < sources
      ? [`source.p.raw.s${at}`]
      : [2, 3, 5].map((step) => `model.p.m${Math.floor(((at - 1) * (step - 1)) / step)}`);
  return JSON.stringify({
    metadata: { dbt_schema_version: "https://schemas.getdbt.com/dbt/manifest/v12.json" },
    sources: numbered("source.p.raw.s", sources, (at) => ({
      name: `s${at}`,
      source_name: "raw",
      relation_name: `"db"."raw"."s${at}"`,
      loaded_at_field: "loaded_at",
      freshness: { warn_after: { count: 1, period: "day" } },
    })),
    nodes: numbered("model.p.m", models, (at) => ({
      name: `m${at}`,
      raw_code: "select a, b from c;\n".repeat(220),
      columns: numbered("c", 60, (column) => ({
        name: `c${column}`,
        description: "x".repeat(45),
        meta: {},
      })),
      depends_on: { nodes: parentsOf(at) },
    })),
    exposures: numbered("exposure.p.e", models / 50, (at) => ({
      name: `e${at}`,
      depends_on: { nodes: parentsOf(models - at) },
    })),
  });
}
