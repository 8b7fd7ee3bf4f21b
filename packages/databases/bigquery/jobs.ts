import type { Cell, Row, StatementLimits } from "../../server/database.js";
import { TAG } from "../billing.js";
import { toCell } from "../cell.js";
import { EngineError, tooLate } from "../failure.js";
import { untilAborted, wholeMs } from "../waiting.js";
import { send, sendUntil, type BigQueryClient, type Field } from "./api.js";

interface Page {
  jobComplete?: boolean;
  jobReference?: { jobId: string; location?: string };
  schema?: { fields?: Field[] };
  rows?: { f: { v: unknown }[] }[];
  pageToken?: string;
}

export interface JobSettings {
  defaultDataset: { projectId?: string | undefined; datasetId: string } | undefined;
  maximumBytesBilled: number;
}

/** How long one request waits for the job. Only an answer names the job, to cancel it by. */
const WAIT_MS = 2000;

/** A TIMESTAMP comes as microseconds since 1970. */
function cellOf(value: unknown, field: Field | undefined): Cell {
  if (field?.type !== "TIMESTAMP" || typeof value !== "string") return toCell(value);
  return new Date(Number(BigInt(value) / 1000n)).toISOString();
}

function cancel(client: BigQueryClient, { jobComplete, jobReference }: Page): unknown {
  if (jobComplete || !jobReference) return undefined;
  const { jobId, location } = jobReference;
  return send(client, { method: "POST", uri: `/jobs/${jobId}/cancel`, qs: { location } });
}

export async function runJob(
  client: BigQueryClient,
  { defaultDataset, maximumBytesBilled }: JobSettings,
  query: string,
  limits: StatementLimits,
): Promise<Row[]> {
  const { timeoutMs, signal } = limits;
  if (signal.aborted) throw tooLate();
  const started = send<Page>(client, {
    method: "POST",
    uri: "/queries",
    json: {
      query,
      useLegacySql: false,
      defaultDataset,
      location: client.location,
      labels: { tool: TAG },
      maximumBytesBilled: String(maximumBytesBilled),
      jobTimeoutMs: String(wholeMs(timeoutMs)),
      timeoutMs: WAIT_MS,
      formatOptions: { useInt64Timestamp: true },
      // So that a write which the client sends again happens once.
      requestId: crypto.randomUUID(),
    },
  });
  try {
    const first = await untilAborted(started, signal);
    // A job that is done has been timed from its start.
    if (!first.jobComplete) limits.onConnected?.();
    return await readPages(client, first, signal);
  } catch (error) {
    if (signal.aborted) started.then((page) => cancel(client, page)).catch(() => {});
    throw error;
  }
}

async function readPages(client: BigQueryClient, first: Page, signal: AbortSignal): Promise<Row[]> {
  const rows: Row[] = [];
  for (let page = first; ;) {
    const { jobComplete, jobReference, pageToken, schema } = page;
    for (const { f } of page.rows ?? []) {
      rows.push(f.map(({ v }, at) => cellOf(v, schema?.fields?.[at])));
    }
    if (jobComplete && !pageToken) return rows;
    // A proxy's login page comes with 200 too, and must not pass for an empty table.
    if (!jobReference)
      throw new EngineError("unreachable", "the answer did not come from BigQuery");
    const { jobId, location } = jobReference;
    const qs = { location, pageToken, timeoutMs: WAIT_MS, "formatOptions.useInt64Timestamp": true };
    page = await sendUntil<Page>(client, { uri: `/queries/${jobId}`, qs }, signal);
  }
}
