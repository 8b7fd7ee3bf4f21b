import type { Duration, FreshnessSnapshot } from "../core/shared.js";
import type { Messages } from "./messages.js";

/** One source id or several. */
export type Sources = string | readonly string[];

/** What to ask for: a dashboard, some sources, or (neither) every source. */
export interface Scope {
  dashboard?: string;
  sources?: string[];
}

/** Gets a snapshot by other means than `endpoint`. `signal` aborts at the timeout. */
export type Fetcher = (request: Scope & { signal: AbortSignal }) => Promise<FreshnessSnapshot>;

export interface ProviderOptions {
  /** What `freshness.load()` gave in the page's loader: the reading that the page's data came with. */
  snapshot?: FreshnessSnapshot | null;
  /** The URL of the snapshot route. With neither this nor `fetcher`, the snapshot only ages. */
  endpoint?: string;
  /** Sent to `endpoint`. A function is called for each poll, for tokens that expire. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** As in `fetch`. Use `"include"` for cookies on another origin. */
  credentials?: RequestCredentials;
  /** Replaces `endpoint`, for GraphQL or an API client. */
  fetcher?: Fetcher;
  /** The dashboard to poll. Default: the snapshot's. */
  dashboard?: string;
  /** The sources to poll. Default: the snapshot's, or all. */
  sources?: Sources;
  /** A duration or milliseconds, up to a day. Default: `"15s"`. */
  pollInterval?: Duration | number;
  /**
   * Called with the ids of sources that have newer data. Reload the page's data here: once this
   * returns, or its promise resolves, the page counts as caught up.
   */
  onNewData?: (sources: string[]) => unknown;
  /** The language of ages and dates, as a BCP 47 tag. Default: `"en-GB"`, for "3 Jun, 14:05". */
  locale?: string;
  /** Replacements for any string, problems included. */
  messages?: Messages;
  /** The IANA zone of exact times. Default: the viewer's, and UTC in server-rendered HTML. */
  timeZone?: string;
}
