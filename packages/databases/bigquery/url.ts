import type { BigQueryOptions } from "@google-cloud/bigquery";
import { ConnectMistake, parseUrl, type Connect } from "../url.js";
import { bigquery } from "./index.js";

const OPTIONS = [
  "location",
  "maximumBytesBilled",
  "keyFilename",
  "accessToken",
  "apiEndpoint",
] as const;

/** `bigquery://project/dataset`. With no key or token, it uses Google's default credentials. */
export const connect: Connect = (url, context) => {
  const { user, host, path, options } = parseUrl(url, "BigQuery", OPTIONS);
  const { maximumBytesBilled, keyFilename, accessToken, ...address } = options;
  if (!host || user) throw new ConnectMistake("must name the project: bigquery://project/dataset");
  if (address.apiEndpoint !== undefined && !accessToken && !keyFilename) {
    throw new ConnectMistake(
      "default credentials are not sent to an apiEndpoint; add keyFilename or accessToken",
    );
  }
  const { BigQuery } =
    context.load<typeof import("@google-cloud/bigquery")>("@google-cloud/bigquery");
  const getRequestHeaders = async () => new Headers({ authorization: `Bearer ${accessToken}` });
  const client = new BigQuery({
    projectId: host,
    ...address,
    ...(keyFilename && { keyFilename: context.resolvePath(keyFilename) }),
    ...(accessToken && { authClient: { getRequestHeaders } as unknown }),
  } as BigQueryOptions);
  try {
    // What is no number stays text, so that the error can show it.
    const bytes = Number(maximumBytesBilled) || maximumBytesBilled;
    const dataset = path.join(".") || undefined;
    return {
      database: bigquery(client, { dataset, maximumBytesBilled: bytes as number }),
      close() {},
    };
  } catch (error) {
    throw new ConnectMistake((error as Error).message);
  }
};
