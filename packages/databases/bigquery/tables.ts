import pMap from "p-map";
import type { Catalog, Database, TableName } from "../../server/database.js";
import { toColumns } from "../catalog.js";
import { EngineError } from "../failure.js";
import { sendUntil, type BigQueryClient, type Field } from "./api.js";
import { dialect, KINDS } from "./dialect.js";

interface Table {
  type?: string;
  description?: string;
  view?: { query: string };
  schema?: { fields?: Field[] };
  creationTime?: string;
  lastModifiedTime?: string;
  numRows?: string;
  streamingBuffer?: object;
}

interface TableList {
  tables?: { tableReference: { tableId: string } }[];
  nextPageToken?: string;
}

interface DatasetList {
  datasets?: { datasetReference: { datasetId: string } }[];
}

/** Well within BigQuery's limit of 100 requests a second. */
const A_FEW_AT_ONCE = { concurrency: 8 };

function inProject(projectId: string | undefined): { projectId?: string } {
  return projectId === undefined ? {} : { projectId: encodeURIComponent(projectId) };
}

/** Only a plain table's rows change with its metadata, and not while rows are being streamed in. */
function markOf(table: Table): string | null {
  if (table.type !== "TABLE" || table.streamingBuffer) return null;
  return `${table.creationTime} ${table.lastModifiedTime} ${table.numRows}`;
}

/** Asks the API for tables, which is free, where INFORMATION_SCHEMA bills 10 MB for each query. */
export function tablesOf(
  client: BigQueryClient,
  defaultDataset: TableName,
): Pick<Database, "catalog" | "changeMarks"> {
  async function get<T>(
    dataset: TableName,
    path: string,
    qs: object,
    signal?: AbortSignal,
  ): Promise<T> {
    const [datasetId, projectId = defaultDataset.at(-2)] = (
      dataset.length > 0 ? dataset : defaultDataset
    ).toReversed();
    if (datasetId === undefined) {
      const advice = "name the dataset, as in shop.orders, or give a default one";
      throw new EngineError("query-failed", advice);
    }
    const uri = `/datasets/${encodeURIComponent(datasetId)}/tables/${encodeURIComponent(path)}`;
    return sendUntil<T>(client, { uri, qs, ...inProject(projectId) }, signal);
  }

  const getTable = (table: TableName, signal?: AbortSignal): Promise<Table> =>
    get(table.slice(0, -1), table.at(-1) ?? "", {}, signal);

  /** Null for a table that is missing, or that this role may not see. */
  const findTable = (table: TableName, signal?: AbortSignal): Promise<Table | null> =>
    getTable(table, signal).catch((error: unknown) => {
      if (["unreachable", "timeout"].includes(dialect.classify(error))) throw error;
      return null;
    });

  const catalog: Catalog = {
    async columns(_run, table) {
      const fields = (await getTable(table)).schema?.fields ?? [];
      const rows = fields.map(({ name, type, mode }) => [name, mode === "REPEATED" ? null : type]);
      return toColumns(rows, KINDS);
    },

    async views(_run, schema, names) {
      const rows = await pMap(
        names,
        async (name) => {
          const { view } = (await findTable([...schema, name])) ?? {};
          return view ? [[name, view.query]] : [];
        },
        A_FEW_AT_ONCE,
      );
      return rows.flat();
    },

    async tables(_run, schema) {
      const dataset = schema?.split(".") ?? [];
      const names: TableName[] = [];
      let pageToken: string | undefined;
      do {
        const page = await get<TableList>(dataset, "", { maxResults: 1000, pageToken });
        for (const one of page.tables ?? []) names.push([...dataset, one.tableReference.tableId]);
        pageToken = page.nextPageToken;
      } while (pageToken);
      // The list leaves descriptions out.
      return pMap(
        names,
        async (name) => {
          const { type, description } = await getTable(name);
          return { name, isView: type === "VIEW", comment: description || null };
        },
        A_FEW_AT_ONCE,
      );
    },

    async schemas() {
      const request = { uri: "/datasets", qs: { maxResults: 1000 } };
      const project = inProject(defaultDataset.at(-2));
      const list = await sendUntil<DatasetList>(client, { ...request, ...project });
      return list.datasets?.map(({ datasetReference }) => datasetReference.datasetId) ?? [];
    },
  };

  return {
    catalog,
    changeMarks: (tables, { signal }) =>
      pMap(
        tables,
        (table) => findTable(table, signal).then((found) => found && markOf(found)),
        A_FEW_AT_ONCE,
      ),
  };
}
