import { EngineError, tooLate } from "../failure.js";
import { untilAborted } from "../waiting.js";
import { failureOf, type ApiError } from "./dialect.js";

interface ApiRequest {
  method?: string;
  /** Below the project. */
  uri: string;
  /** Default: the client's. */
  projectId?: string;
  qs?: object;
  json?: object;
}

/**
 * The part of a `BigQuery` client that is used. `request` has the app's credentials, endpoint and
 * retries. Unlike `query`, it keeps columns in order and builds no `Date`.
 */
export interface BigQueryClient {
  readonly location?: string | undefined;
  request(request: ApiRequest, callback: (error: Error | null, body?: unknown) => void): void;
  createQueryJob(...given: never[]): unknown;
}

export interface Field {
  name: string;
  type: string;
  mode?: string;
}

/** For a look at the catalog, which comes with no signal. */
const CATALOG_TIMEOUT_MS = 30_000;

/** The client's error holds the response, with the access token, so it goes no further. */
function withoutSecrets(error: Error & ApiError): EngineError {
  const code = error.code === 401 ? "401" : error.errors?.[0]?.reason;
  return new EngineError(failureOf(error), error.message, code);
}

export function send<T>(client: BigQueryClient, request: ApiRequest): Promise<T> {
  return new Promise((resolve, reject) => {
    client.request(request, (error, body) => {
      if (error) reject(withoutSecrets(error));
      else resolve(body as T);
    });
  });
}

export async function sendUntil<T>(
  client: BigQueryClient,
  request: ApiRequest,
  signal = AbortSignal.timeout(CATALOG_TIMEOUT_MS),
): Promise<T> {
  if (signal.aborted) throw tooLate();
  return untilAborted(send<T>(client, request), signal);
}
