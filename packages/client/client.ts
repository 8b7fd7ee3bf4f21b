import type { QueryClient } from "@tanstack/react-query";
import { audienceOf, inherit, type Legacy } from "./account.js";
import { startCatchUp, type CatchUp, type Tie } from "./catch-up.js";
import { timeOn } from "./clock.js";
import { connect, lastAnswer, type Connection } from "./connection.js";
import type { Feed } from "./feed.js";
import type { Part } from "./holding.js";
import { isFor } from "./is-snapshot.js";
import { withProviderCaughtUp } from "./mounted.js";
import { createPage, type Page } from "./page.js";
import { nextDeadlineMs } from "./reading.js";
import { startReloading, type Reloader } from "./reload.js";
import { fetchJson, isRefusal, type PollOutcome } from "./request.js";
import type { ClientSettings } from "./settings.js";
import { withAnswer, withCachedAnswer, withFailure, withParts, type State } from "./state.js";
import { createStrayIds } from "./stray-ids.js";
import { createTicker } from "./ticker.js";
import type { Tools } from "./tools.js";
import { createWords, type WordSettings } from "./words.js";

/** One page's state, for one scope, account and tenant. Creating it starts nothing. */
export interface Client extends Feed<Page> {
  identity: string;
  /** Stands for the server, the account and the tenant in a query key. It holds no secret. */
  audience: string;
  endpoint: string | undefined;
  /** The app's cache, where it has one. */
  appClient: QueryClient | undefined;
  /** The app's, or else one of the client's own. */
  queryClient: QueryClient;
  /**
   * Polls and catches up until the result is called. `onOtherAccount` is told when a `headers`
   * function turns out to give other values, and is given the client to use from then on.
   */
  start: (onOtherAccount: (successor: Client) => void) => () => void;
  /** Takes settings of the same identity, and the tiles that were set since the last call. */
  update: (settings: ClientSettings | null) => void;
  /** Notes a tile's data for the next `update`, or with null its going. False if nothing changed. */
  setTile: (key: object, part: Part | null) => boolean;
  /** Asks with the client's headers and credentials. */
  fetchJson: (url: string, signal?: AbortSignal) => Promise<unknown>;
  /** Follows some queries as if they were tagged, until the result is called. */
  addTie: (tie: Tie) => () => void;
  /** The client for settings of another identity, or for another cache. */
  createSuccessor: (settings: ClientSettings, appClient: QueryClient | undefined) => Client;
}

function wordSettingsOf({ locale, timeZone, messages, exact }: ClientSettings): WordSettings {
  return { locale, timeZone, messages, exact };
}

/** The provider's own props. Its snapshot stays the same object until one that differs is given. */
function providerPartOf(settings: ClientSettings, tools: Tools, before?: Part): Part {
  const { snapshot, scope, onNewData } = settings;
  return {
    key: before?.key ?? {},
    sources: scope.sources,
    snapshot: tools.replaceEqualDeep(before?.snapshot, snapshot),
    onNewData,
  };
}

export function createClient(
  first: ClientSettings,
  tools: Tools,
  appClient?: QueryClient,
  legacy?: Legacy,
): Client {
  const { polls } = first;
  const queryClient = appClient ?? new tools.QueryClient();
  const audience = audienceOf(first);
  const ties = new Set<Tie>();
  const tiles = new Map<object, Part>();
  const strayIds = createStrayIds(first);
  const inherited = inherit(
    first,
    providerPartOf(first, tools, legacy?.state.provider.part),
    legacy,
  );

  let { state } = inherited;
  let settings = first;
  let wordSettings = wordSettingsOf(first);
  let words = createWords(wordSettings);
  let connection: Connection | undefined;
  let catchUp: CatchUp | undefined;
  let reloader: Reloader | undefined;

  const getState = () => state;
  const nowMs = () => timeOn(state.clock);
  const serverPage = createPage(state, {
    tools,
    words: createWords(wordSettings, "UTC"),
    nowMs: first.snapshot ? Date.parse(first.snapshot.now) : nowMs(),
    polls,
    isTimeless: !first.snapshot,
  });
  let earlier = serverPage.summaries;
  function pageAfter({ summaries }: Page) {
    // Nobody may have read the last page, and all badges would then be drawn again.
    if (summaries.size) earlier = summaries;
    return createPage(
      state,
      { tools, words, nowMs: nowMs(), polls, onStrayId: strayIds.add },
      earlier,
    );
  }

  const cached = lastAnswer(queryClient, first);
  if (cached) state = withCachedAnswer(state, cached);
  let page = pageAfter(serverPage);

  const ticker = createTicker(tools, nowMs, () => {
    // A load may have come since the last poll, so a source that turns late is asked about at once.
    const hasTurnedLate = nextDeadlineMs(state.latest?.values() ?? [], page.nowMs) < nowMs();
    setState(state);
    if (hasTurnedLate && !tools.isHidden()) void connection?.refresh();
  });

  /** Makes the next page, and tells those who listen. */
  function setState(next: State) {
    state = withProviderCaughtUp(next);
    page = pageAfter(page);
    const readings = [
      ...(state.latest?.values() ?? []),
      ...[state.provider, ...state.tiles.values()].flatMap((held) => [...held.readings.values()]),
      ...[...state.queries.values()].flat().flatMap((query) => query.reading ?? []),
    ];
    ticker.notify(page.nowMs, readings);
  }

  /** Reloads first: what is vouched for at once is never shown as outdated. */
  function setStateAndReload(next: State) {
    state = next;
    reloader?.run(settings.intervalMs);
    setState(state);
  }

  function take(outcome: PollOutcome) {
    const isFailure = outcome.kind === "failure";
    if (!isFailure && isFor(outcome.snapshot, first.scope.dashboard, state.tenant)) {
      strayIds.take(outcome.snapshot);
      setStateAndReload(withAnswer(state, outcome));
      catchUp?.run();
      return;
    }
    const cause = isFailure ? outcome.cause : "The answer is for another dashboard or tenant.";
    if (!state.failures) console.warn("freshness-kit:", cause);
    setState(withFailure(state, isFailure && isRefusal(outcome)));
  }

  function takeQueries(queries: State["queries"]) {
    if (queries.size || state.queries.size) setState({ ...state, queries });
  }

  const createSuccessor: Client["createSuccessor"] = (next, nextAppClient) =>
    createClient(next, tools, nextAppClient, { ...inherited, state });

  return {
    identity: first.identity,
    audience,
    endpoint: first.endpoint,
    polls,
    appClient,
    queryClient,
    nowMs,
    getPage: () => page,
    serverPage,
    subscribe: ticker.subscribe,
    addDeadlines: ticker.addDeadlines,
    createSuccessor,
    start(onOtherAccount) {
      const handOver = () => connection && onOtherAccount(createSuccessor(settings, appClient));
      if (appClient)
        catchUp = startCatchUp(tools, appClient, audience, ties, getState, takeQueries);
      if (polls) {
        connection = connect(settings, tools, queryClient, Boolean(appClient), take, handOver);
      }
      reloader = startReloading(getState, setState);
      reloader.run(settings.intervalMs);
      return () => {
        connection?.stop();
        catchUp?.stop();
        reloader?.stop();
        connection = catchUp = reloader = undefined;
      };
    },
    update(next) {
      if (!next) return;
      settings = next;
      connection?.update(next);

      const nextWordSettings = tools.replaceEqualDeep(wordSettings, wordSettingsOf(next));
      if (nextWordSettings !== wordSettings) words = createWords(nextWordSettings);
      wordSettings = nextWordSettings;

      // A page whose snapshot is taken away is still drawn from it, as while a router navigates.
      const before = state.provider.part;
      const part = providerPartOf(
        { ...next, snapshot: next.snapshot ?? before.snapshot },
        tools,
        before,
      );
      setStateAndReload(withParts(state, part, [...tiles.values()]));
    },
    setTile(key, part) {
      if (!part) return tiles.delete(key);
      tiles.set(key, part);
      return true;
    },
    async refresh() {
      await connection?.check();
      reloader?.run(settings.intervalMs, true);
      catchUp?.run(true);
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
  };
}
