import { BigQuery } from "@google-cloud/bigquery";
import {
  asName,
  asText,
  isMissingColumn,
  isMissingTable,
  openWarehouse,
  serveJson,
  translate,
  unescape,
  type Result,
} from "./warehouse.js";

// Speaks BigQuery's REST API on loopback. It is not BigQuery: DuckDB runs the SQL.

const TOKEN = "bq-s3cret-token";
const ROWS_PER_PAGE = 100;
const TABLES_PER_PAGE = 5;
const MIN_BYTES = 10 * 1024 ** 2;

const RENAMED = {
  TIMESTAMP: "TIMESTAMPTZ",
  DATETIME: "TIMESTAMP",
  FLOAT64: "DOUBLE",
  TYPEOF: "type_name",
  "SESSION_USER()": "'ada@example.com'",
  "CURRENT_TIMESTAMP()": "now()",
  "@@PROJECT_ID": "'acme'",
};

const MACROS = `CREATE MACRO collated(x, name) AS CAST(x AS VARCHAR) COLLATE C;
  CREATE MACRO type_name(x) AS CASE typeof(x) WHEN 'VARCHAR' THEN 'STRING'
  WHEN 'TIMESTAMP' THEN 'DATETIME' WHEN 'TIMESTAMP WITH TIME ZONE' THEN 'TIMESTAMP' ELSE typeof(x) END`;

/** It refuses some of what DuckDB takes and BigQuery does not. */
function toDuckdb(sql: string): string {
  if (/CAST\('[^']*(Z|[+-]\d\d:\d\d)' AS DATETIME\)/.test(sql)) throw new Error("Invalid datetime");
  const described = sql.replace(
    /^ALTER (.*) SET OPTIONS \(description = (.*)\)$/,
    "COMMENT ON $1 IS $2",
  );
  return translate(
    described.replaceAll("COLLATE 'und:ci'", "COLLATE NOCASE"),
    /'(?:[^'\\\n]|\\.)*'|`(?:[^`\\\n]|\\.)*`/,
    {
      text: (text) => asText(unescape(text)),
      name: (name) => asName(unescape(name)),
      code(code) {
        const foreign = /["']|::|\bVARCHAR\b|\bON CONFLICT\b|\bnow\(/i.exec(code);
        if (foreign) throw new Error(`Syntax error: Unexpected ${foreign[0]}`);
        return code
          .replaceAll("COLLATE(", "collated(")
          .replace(/(@@)?\w+(\(\))?/g, (word) => RENAMED[word.toUpperCase()] ?? word);
      },
    },
  );
}

const TYPES = [
  [/WITH TIME ZONE/, "TIMESTAMP"],
  [/^TIMESTAMP/, "DATETIME"],
  [/^DATE/, "DATE"],
  [/INT/, "INTEGER"],
  [/DECIMAL/, "NUMERIC"],
  [/DOUBLE|FLOAT/, "FLOAT"],
  [/BOOLEAN/, "BOOLEAN"],
  [/./, "STRING"],
] as const;
const typeOf = (type: string) => TYPES.find(([pattern]) => pattern.test(type))[1];

function encode(value: string | null, type: string, isInt64: boolean) {
  if (value === null) return null;
  if (type === "TIMESTAMP") return isInt64 ? value : (Number(value) / 1e6).toExponential();
  if (type === "DATE") return new Date(Number(value) * 86_400_000).toISOString().slice(0, 10);
  if (type !== "DATETIME") return value;
  return `${new Date(Number(value.slice(0, -3))).toISOString().slice(0, -1)}${value.slice(-3)}`;
}

type Answer = [number, unknown];

function refusal(code: number, reason: string, message: string): Answer {
  return [code, { error: { code, message, errors: [{ reason, message, domain: "global" }] } }];
}

export async function startBigQuery() {
  const warehouse = await openWarehouse("UTC", "shop", MACROS);
  const jobs = new Map<string, Promise<Result | Answer>>();
  const running = new Map<string, AbortController>();
  const seen = {
    /** Each request for a query, with what it was billed. */
    queries: [],
    running,
    /** What a query of each of these tables would bill. */
    bytes: new Map<string, number>(),
    /** The tables that require a filter on their partition column, with that column. */
    partitioned: new Map<string, string>(),
    /** The tables with rows in a streaming buffer. */
    streaming: new Set<string>(),
  };

  async function execute(jobId: string, request): Promise<Result | Answer> {
    const { query, maximumBytesBilled = Infinity, jobTimeoutMs } = request;
    const known = [...seen.bytes].find(([table]) => query.includes(table))?.[1];
    const bytes = known ?? (/\bFROM\b|^MERGE/.test(query) ? MIN_BYTES : 0);
    const isOver = bytes > Number(maximumBytesBilled);
    seen.queries.push({ ...request, billedBytes: isOver ? 0 : bytes });
    if (isOver) {
      const message = `Query exceeded limit for bytes billed: ${maximumBytesBilled}.`;
      return refusal(400, "bytesBilledLimitExceeded", message);
    }
    for (const [table, column] of seen.partitioned) {
      if (!query.includes(table) || new RegExp(`WHERE.*${column}\\W* >`).test(query)) continue;
      const message = `Cannot query over table 'acme.shop.${table}' without a filter over column(s) '${column}' that can be used for partition elimination`;
      return refusal(400, "invalidQuery", message);
    }
    const stop = new AbortController();
    const timer = jobTimeoutMs && setTimeout(() => stop.abort(), Number(jobTimeoutMs));
    running.set(jobId, stop);
    try {
      return await warehouse.run(toDuckdb(query), stop.signal);
    } catch (error) {
      if (stop.signal.aborted) return refusal(499, "stopped", "Job execution was cancelled");
      if (isMissingTable(error)) return refusal(404, "notFound", "Not found: Table");
      const message = isMissingColumn(error) ? "Unrecognized name: it at [1:8]" : error.message;
      return refusal(400, "invalidQuery", message);
    } finally {
      clearTimeout(timer);
      running.delete(jobId);
    }
  }

  /** It waits for less time than it is allowed to, as BigQuery may. */
  async function pageOf(jobId: string, from: number, isInt64: boolean): Promise<Answer> {
    const jobReference = { projectId: "acme", jobId, location: "EU" };
    const waited = new Promise<undefined>((resolve) => setTimeout(resolve, 50));
    const result = await Promise.race([jobs.get(jobId), waited]);
    if (!result) return [200, { jobReference, jobComplete: false }];
    if (Array.isArray(result)) return result;
    const fields = result.types.map((type, at) => ({ name: result.names[at], type: typeOf(type) }));
    const to = from + ROWS_PER_PAGE;
    const rows = result.rows
      .slice(from, to)
      .map((row) => ({ f: row.map((v, at) => ({ v: encode(v, fields[at].type, isInt64) })) }));
    const page = {
      schema: { fields },
      ...(rows.length > 0 && { rows }),
      ...(to < result.rows.length && { pageToken: `${to}` }),
    };
    return [200, { jobReference, jobComplete: true, ...page }];
  }

  async function tables(dataset: string, table: string | undefined, from: number): Promise<Answer> {
    const objects = await warehouse.objects(dataset);
    if (table === undefined) {
      const to = from + TABLES_PER_PAGE;
      const page = objects.slice(from, to).map(([tableId]) => ({ tableReference: { tableId } }));
      return [200, { tables: page, ...(to < objects.length && { nextPageToken: `${to}` }) }];
    }
    const [, type, description, query] = objects.find(([name]) => name === table) ?? [];
    if (!type) return refusal(404, "notFound", `Not found: Table acme:${dataset}.${table}`);
    const { rows } = await warehouse.run(`DESCRIBE ${asName(dataset)}.${asName(table)}`);
    const found = {
      type,
      description: description ?? undefined,
      view: query ? { query } : undefined,
      schema: { fields: rows.map(([name, of]) => ({ name, type: typeOf(of) })) },
      creationTime: "1781524800000",
      lastModifiedTime: `${1781524800000 + warehouse.commitOf(table)}`,
      streamingBuffer: seen.streaming.has(table) ? { estimatedRows: "1" } : undefined,
    };
    return [200, found];
  }

  const { origin, close } = await serveJson(async ({ pathname, searchParams }, body, request) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) {
      return refusal(401, "authError", "Invalid Credentials");
    }
    const [project, kind, id, , table] = pathname.split("/").slice(4).map(decodeURIComponent);
    const from = Number(searchParams.get("pageToken") ?? 0);
    if (project !== "acme") return refusal(403, "accessDenied", `Access Denied: ${project}`);
    if (kind === "datasets" && id === undefined) {
      const { rows } = await warehouse.run("SELECT schema_name FROM duckdb_schemas()");
      return [200, { datasets: rows.map(([datasetId]) => ({ datasetReference: { datasetId } })) }];
    }
    if (kind === "datasets") return tables(id, table, from);
    if (id === undefined) {
      const jobId = `job_${jobs.size}`;
      jobs.set(jobId, execute(jobId, body));
      return pageOf(jobId, 0, body.formatOptions?.useInt64Timestamp);
    }
    if (searchParams.get("location") !== "EU") return refusal(404, "notFound", "Not found: Job");
    if (kind === "queries") {
      return pageOf(id, from, searchParams.get("formatOptions.useInt64Timestamp") === "true");
    }
    running.get(id)?.abort();
    return [200, {}];
  });

  return {
    ...seen,
    /** Without all of these three, the client would look for default credentials. */
    client: (token = TOKEN) =>
      new BigQuery({
        apiEndpoint: origin,
        projectId: "acme",
        authClient: {
          getRequestHeaders: async () => new Headers({ authorization: `Bearer ${token}` }),
        } as never,
      }),
    url: `bigquery://acme/shop?apiEndpoint=${origin}&accessToken=${TOKEN}`,
    /** Runs a statement as the pipeline would. */
    sql: (text: string) => warehouse.run(toDuckdb(text)),
    close: () => {
      close();
      warehouse.close();
    },
  };
}

export type BigQueryStandIn = Awaited<ReturnType<typeof startBigQuery>>;
