import type { DashboardId, Duration, FreshnessSnapshot, SourceId } from "../core/shared.js";
import type { Message } from "./messages.js";

/** One source id or several. */
export type Sources = SourceId | readonly SourceId[];

/** What to ask for: a dashboard, some sources, or (neither) every source. */
export type PollScope =
  | { dashboard: DashboardId; sources?: undefined }
  | { dashboard?: undefined; sources: SourceId[] }
  | { dashboard?: undefined; sources?: undefined };

/** What a `fetcher` is given. The server's `load` takes it as it is. */
export type FetcherRequest = PollScope & {
  /** Set when a reader pressed "Check again". */
  check?: true;
  /** Aborts at the timeout. */
  signal: AbortSignal;
};

/** Gets a snapshot by other means than `endpoint`. */
export type Fetcher = (request: FetcherRequest) => Promise<FreshnessSnapshot>;

export interface ClientOptions {
  /** What `load` or `loadWith` gave in the page's loader: the reading that its data came with. */
  snapshot?: FreshnessSnapshot | null;
  /** The URL of the snapshot route. With neither this nor `fetcher`, the snapshot only ages. */
  endpoint?: string;
  /**
   * Sent to `endpoint`. A function is called for each poll, for tokens that expire. Other values
   * may be another account's, so a change hides the last answer and asks again at once.
   */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** As in `fetch`. Use `"include"` for cookies on another origin. */
  credentials?: RequestCredentials;
  /** Replaces `endpoint`, for GraphQL or an API client. */
  fetcher?: Fetcher;
  /** The dashboard to poll. By default, the snapshot's. */
  dashboard?: DashboardId;
  /** The sources to poll: one id or several. By default the snapshot's, or all. */
  sources?: Sources;
  /**
   * Whose data the page shows. A change starts afresh, and an answer for another tenant, or for
   * none, is a failed poll. It is never sent: the server decides. By default, the snapshot's.
   */
  tenant?: string | number | null;
  /**
   * A duration or milliseconds, up to a day.
   *
   * @default "15s"
   */
  pollInterval?: Duration | number;
  /**
   * Reloads the page's data, and that of tiles with no `onNewData` of their own. The badge moves
   * when a newer `snapshot` is drawn. With no snapshot to send, resolve to `true` once the data is
   * on the page; a page that shows nothing but freshness passes `() => true`.
   */
  onNewData?: (sources: string[]) => unknown;
  /**
   * The language of ages and dates, as a BCP 47 tag.
   *
   * @default "en-GB"
   */
  locale?: string;
  messages?: Partial<Record<string, Message>>;
  /** The IANA zone of exact times. By default the viewer's, and UTC in server-rendered HTML. */
  timeZone?: string;
  /**
   * Writes the exact time in place of every age, for a page that is saved as an image or a PDF.
   * Printing does so by itself.
   *
   * @default false
   */
  exact?: boolean;
}
