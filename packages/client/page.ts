import type { Problem } from "../core/shared.js";
import type { Moment } from "./feed.js";
import { holdingOf, isAwaitingSnapshot, type Held, type Part } from "./holding.js";
import { heldBy, mountedData, sourcesOf } from "./mounted.js";
import { idsOf, type Ids } from "./settings.js";
import { shownOf } from "./shown.js";
import { isDown, type State } from "./state.js";
import { summaryOf, type Summary } from "./summary.js";
import type { Tools } from "./tools.js";
import { verdictAt } from "./verdict.js";
import type { Words } from "./words.js";

const UNREACHABLE: Problem = {
  reason: "unreachable",
  meaning: "The server could not be reached.",
};

/** A client's state at one moment, as components read it. It never changes. */
export interface Page extends Moment {
  /** The tenant that was named, or else that of the first answer. */
  tenant: string | undefined;
  /** The server is taken to be out of reach. */
  isDown: boolean;
  /** The sources that the provider has, and any others that its tiles draw. */
  ids: string[];
  /**
   * Of the page's data from some sources, or from all. With a `tie`, only of that tie's queries.
   * It is worked out once however many ask, and each part of it is the same object as on the page
   * before unless that part differs.
   */
  summarize: (sources?: Ids | null, tie?: string) => Summary;
  /** The same, of one tile's own data. */
  summarizePart: (part: Part) => Summary;
  summaries: ReadonlyMap<string | Part, Summary>;
}

export interface PageInputs {
  tools: Tools;
  words: Words;
  nowMs: number;
  polls: boolean;
  /** HTML with no snapshot from the provider has no time that its hydration would agree on. */
  isTimeless?: boolean;
  /** Told of each id that is asked about, and is not among the readings. */
  onStrayId?: (id: string) => void;
}

export function createPage(state: State, inputs: PageInputs, earlier?: Page["summaries"]): Page {
  const { tools, words, nowMs, polls, isTimeless, onStrayId } = inputs;
  const { latest } = state;
  const summaries = new Map<string | Part, Summary>();
  const mounted = mountedData(state);
  const outage = isDown(state) ? UNREACHABLE : null;
  const isAnswerAwaited = !latest && polls && !outage;
  const ids = idsOf([...sourcesOf(state, state.provider.part), ...mounted.keys()]);

  const tied = (id: string, tie?: string) =>
    state.queries.get(id)?.filter(({ ties }) => tie && ties?.includes(tie)) ?? [];

  function summaryFor(sources: string[], heldsOf: (id: string) => Held[]): Summary {
    const verdicts = [];
    for (const id of sources) {
      const helds = heldsOf(id);
      const answer = latest?.get(id);
      if (!answer && sources !== ids && (polls || !helds.length)) onStrayId?.(id);
      // No answer will come that is worth waiting for, in an outage or for a source that is not polled.
      const isLoading = ({ reading, hasFailed, part }: Held) =>
        !reading && !hasFailed && (answer || (part?.expectsSnapshot && !outage));
      if (helds.some(isLoading)) return summaryOf([], words);
      // Until the server has told its time, the viewer's clock may be slow.
      const atMs = latest
        ? nowMs
        : Math.max(nowMs, ...helds.map((held) => held.reading?.answeredMs ?? 0));
      verdicts.push(verdictAt(shownOf(id, helds, answer, outage, atMs), words, atMs));
    }
    return summaryOf(verdicts, words, outage ? words.explain(outage) : words.say("noSources"));
  }

  /** `create` gives nothing for a summary that is loading. */
  function once(key: string | Part, create: () => Summary | undefined): Summary {
    let summary = summaries.get(key);
    if (!summary) {
      summary = tools.replaceEqualDeep(earlier?.get(key), create() ?? summaryOf([], words));
      summaries.set(key, summary);
    }
    return summary;
  }

  function ofPage(sources: Ids | null | undefined, tie?: string) {
    if (isAnswerAwaited) return;
    return summaryFor(sources == null ? ids : idsOf(sources), (id) => {
      const queries = tied(id, tie);
      if (queries.length) return queries;
      return mounted.get(id)?.filter((held) => !isAwaitingSnapshot(held)) ?? [];
    });
  }

  function ofPart(part: Part) {
    if (part.snapshot ? isTimeless : isAnswerAwaited) return;
    const holding = holdingOf(part, state.tiles.get(part.key));
    return summaryFor(sourcesOf(state, part), (id) => [
      heldBy(state, holding, id),
      ...(part.expectsSnapshot ? [] : tied(id, part.tie)),
    ]);
  }

  return {
    nowMs,
    words,
    tenant: state.tenant,
    isDown: Boolean(outage),
    ids,
    summaries,
    summarize(sources, tie) {
      // Most badges name one source, and its id is the cheapest key.
      const key = typeof sources === "string" && !tie ? sources : JSON.stringify([sources, tie]);
      return summaries.get(key) ?? once(key, () => ofPage(sources, tie));
    },
    summarizePart: (part) => once(part, () => ofPart(part)),
  };
}
