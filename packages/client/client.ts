import type { QueryClient } from "@tanstack/react-query";
import { audienceOf, inherit, type Legacy } from "./account.js";
import { startCatchUp, type CatchUp, type Tie } from "./catch-up.js";
import { timeOn } from "./clock.js";
import { connect, lastAnswer, type Connection } from "./connection.js";
import { isFor } from "./is-snapshot.js";
import { createPage, type Page } from "./page.js";
import { hasChanged, nextDeadlineMs, type ParsedReading } from "./reading.js";
import { fetchJson, isRefusal, type PollOutcome } from "./request.js";
import type { ClientSettings } from "./settings.js";
import {
  withAnswer,
  withCachedAnswer,
  withFailedReload,
  withFailure,
  withPageSnapshot,
  withQueries,
  withReload,
  type State,
} from "./state.js";
import { createTicker } from "./ticker.js";
import type { Tools } from "./tools.js";
import { createWords, type WordSettings } from "./words.js";

/** One page's state, for one scope, account and tenant. Creating it starts nothing. */
export interface Client {
  identity: string;
  /** Stands for the server, the account and the tenant in a query key. It holds no secret. */
  audience: string;
  endpoint: string | undefined;
  polls: boolean;
  /** The app's cache, where it has one. */
  appClient: QueryClient | undefined;
  /** The app's, or else one of the client's own. */
  queryClient: QueryClient;
  /** The best estimate of the server's clock. */
  nowMs: () => number;
  getPage: () => Page;
  /** The page as the server drew it, however late hydration comes. */
  serverPage: Page;
  subscribe: (listener: () => void) => () => void;
  /**
   * Polls and catches up until the result is called. `onOtherAccount` is told when a `headers`
   * function turns out to give other values, and is given the client to use from then on.
   */
  start: (onOtherAccount: (successor: Client) => void) => () => void;
  /** Takes settings of the same identity. */
  update: (settings: ClientSettings) => void;
  /** Checks again now. Never rejects. */
  refresh: () => Promise<void>;
  /** Asks with the client's headers and credentials. */
  fetchJson: (url: string, signal?: AbortSignal) => Promise<unknown>;
  /** Follows some queries as if they were tagged, until the result is called. */
  addTie: (tie: Tie) => () => void;
  /** Ticks at the deadlines of a reading from elsewhere, until the result is called. */
  addDeadlines: (reading: ParsedReading) => () => void;
  /** The client for settings of another identity, or for another cache. */
  createSuccessor: (settings: ClientSettings, appClient: QueryClient | undefined) => Client;
}

function wordSettingsOf({ locale, timeZone, messages, exact }: ClientSettings): WordSettings {
  return { locale, timeZone, messages, exact };
}

export function createClient(
  first: ClientSettings,
  tools: Tools,
  appClient?: QueryClient,
  legacy?: Legacy,
): Client {
  const queryClient = appClient ?? new tools.QueryClient();
  const audience = audienceOf(first);
  const ties = new Set<Tie>();
  const loneReadings = new Set<ParsedReading>();

  let settings = first;
  let { state, snapshot, isSnapshotForeign } = inherit(first, tools, legacy);
  let wordSettings = wordSettingsOf(first);
  let words = createWords(wordSettings);
  let connection: Connection | undefined;
  let catchUp: CatchUp | undefined;
  let isReloading = false;

  const nowMs = () => timeOn(state.clock);
  const serverMs = snapshot ? Date.parse(snapshot.now) : nowMs();
  const serverPage = createPage(state, first, createWords(wordSettings, "UTC"), serverMs, tools);

  const cached = lastAnswer(queryClient, first);
  if (cached) state = withCachedAnswer(state, cached);
  let page = createPage(state, first, words, nowMs(), tools, serverPage.summaries);

  const ticker = createTicker(tools, nowMs, () => {
    // A load may have come since the last poll, so a source that turns late is asked about at once.
    const hasTurnedLate = nextDeadlineMs(state.latest?.values() ?? [], page.nowMs) < nowMs();
    setState(state);
    if (hasTurnedLate && !tools.isHidden()) void connection?.refresh();
  });

  /** The one place where state changes. */
  function setState(next: State) {
    state = next;
    page = createPage(state, settings, words, nowMs(), tools, page.summaries);
    const readings = [
      ...(state.latest?.values() ?? []),
      ...state.onPage.values(),
      ...[...state.queries.values()].flat().map((query) => query.reading),
      ...loneReadings,
    ];
    ticker.notify(nextDeadlineMs(readings, page.nowMs));
  }

  async function reload() {
    const changed = [...(state.latest ?? [])].filter(([id, latest]) =>
      hasChanged(state.onPage.get(id) ?? latest, latest),
    );
    // A reload that outlasts a poll would otherwise be restarted for ever.
    if (!settings.onNewData || !changed.length || isReloading) return;
    isReloading = true;
    const before = snapshot;
    try {
      await settings.onNewData(changed.map(([id]) => id));
      // A snapshot that came meanwhile says better what the page's data came with.
      setState(withReload(state, snapshot === before ? changed : []));
    } catch (error) {
      console.warn("freshness-kit:", error);
      setState(withFailedReload(state));
    }
    isReloading = false;
  }

  function take(outcome: PollOutcome) {
    const isFailure = outcome.kind === "failure";
    if (!isFailure && isFor(outcome.snapshot, first.scope.dashboard, state.tenant)) {
      setState(withAnswer(state, outcome));
      catchUp?.run();
      void reload();
      return;
    }
    const cause = isFailure ? outcome.cause : "The answer is for another dashboard or tenant.";
    if (!state.failures) console.warn("freshness-kit:", cause);
    setState(withFailure(state, isFailure && isRefusal(outcome)));
  }

  function takeQueries(queries: State["queries"]) {
    if (queries.size || state.queries.size) {
      setState(withQueries(state, queries, !settings.onNewData));
    }
  }

  const createSuccessor: Client["createSuccessor"] = (next, nextAppClient) =>
    createClient(next, tools, nextAppClient, { first, state, snapshot, isSnapshotForeign });

  return {
    identity: first.identity,
    audience,
    endpoint: first.endpoint,
    polls: first.polls,
    appClient,
    queryClient,
    nowMs,
    getPage: () => page,
    serverPage,
    subscribe: ticker.subscribe,
    createSuccessor,
    start(onOtherAccount) {
      const handOver = () => connection && onOtherAccount(createSuccessor(settings, appClient));
      if (appClient) catchUp = startCatchUp(appClient, audience, ties, () => state, takeQueries);
      if (first.polls) {
        connection = connect(settings, tools, queryClient, Boolean(appClient), take, handOver);
      }
      return () => {
        connection?.stop();
        catchUp?.stop();
        connection = catchUp = undefined;
      };
    },
    update(next) {
      if (next === settings) return;
      settings = next;
      connection?.update(next);

      const nextWordSettings = tools.replaceEqualDeep(wordSettings, wordSettingsOf(next));
      if (nextWordSettings !== wordSettings) words = createWords(nextWordSettings);
      wordSettings = nextWordSettings;

      const given = tools.replaceEqualDeep(snapshot, next.snapshot);
      if (!given || given === snapshot) return setState(state);
      snapshot = given;
      isSnapshotForeign = false;
      setState(withPageSnapshot(state, given));
    },
    async refresh() {
      await connection?.refresh();
    },
    fetchJson: (url, signal) => fetchJson(settings, url, signal),
    addTie(tie) {
      ties.add(tie);
      catchUp?.retie();
      return () => {
        ties.delete(tie);
        catchUp?.retie();
      };
    },
    addDeadlines(reading) {
      loneReadings.add(reading);
      ticker.wakeAfter(nextDeadlineMs([reading], page.nowMs));
      return () => void loneReadings.delete(reading);
    },
  };
}
