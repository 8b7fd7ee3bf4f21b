import { DEFAULT_LOCALE } from "./messages.js";
import { createTicker, type Ticker } from "./ticker.js";
import type { Tab } from "./tools.js";
import { createWords, type Words } from "./words.js";

/** The time and the reader's words, which is all that a lone badge needs of a page. */
export interface Moment {
  nowMs: number;
  words: Words;
}

/** What a badge subscribes to: a client, or the clock of the badges that have no provider. */
export interface Feed<Page extends Moment = Moment> extends Pick<
  Ticker,
  "subscribe" | "addDeadlines"
> {
  /** The best estimate of the server's clock. */
  nowMs: () => number;
  getPage: () => Page;
  /** The page as the server drew it, however late hydration comes. */
  serverPage: Page;
  /** Has the server check again now, and reloads the page's data. Never rejects. */
  refresh: () => Promise<void>;
  polls: boolean;
}

/** It is no client, so that an app with only lone badges loads neither one nor TanStack Query. */
export function createLoneFeed(tab: Tab): Feed {
  const settings = { locale: DEFAULT_LOCALE };
  const nowMs = () => Date.now();
  let page = { words: createWords(settings), nowMs: 0 };
  const ticker = createTicker(tab, nowMs, () => {
    page = { ...page, nowMs: nowMs() };
    ticker.notify(page.nowMs);
  });
  const serverPage = { words: createWords(settings, "UTC"), nowMs: 0 };
  return {
    ...ticker,
    nowMs,
    getPage: () => page,
    serverPage,
    polls: false,
    refresh: async () => {},
  };
}
