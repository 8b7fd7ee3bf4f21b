import type { Sources } from "./options.js";
import { idsOf, type ClientSettings } from "./settings.js";
import { isDown, shownOf, UNREACHABLE } from "./shown.js";
import type { State } from "./state.js";
import { summaryOf, type Summary } from "./summary.js";
import type { Tools } from "./tools.js";
import { verdictAt } from "./verdict.js";
import type { Words } from "./words.js";

/** A client's state at one moment, as components read it. It never changes. */
export interface Page {
  nowMs: number;
  words: Words;
  /** The tenant that was named, or else that of the first answer. */
  tenant: string | undefined;
  /** The server is taken to be out of reach. */
  isDown: boolean;
  /**
   * Of some sources, or of all. It is worked out once however many ask, and each part of it is
   * the same object as on the page before unless that part differs.
   */
  summarize: (sources?: Sources | null, tie?: string) => Summary;
  summaries: ReadonlyMap<string, Summary>;
}

export function createPage(
  state: State,
  settings: ClientSettings,
  words: Words,
  nowMs: number,
  { replaceEqualDeep }: Tools,
  earlier?: Page["summaries"],
): Page {
  const summaries = new Map<string, Summary>();

  function create(sources: Sources | null | undefined, tie: string | undefined): Summary {
    if (!state.latest && settings.polls && !isDown(state)) return summaryOf([], words);
    const ids = idsOf(sources ?? settings.scope.sources ?? [...(state.latest?.keys() ?? [])]);
    return summaryOf(
      ids.map((id) => verdictAt(shownOf(state, settings, id, nowMs, tie), words, nowMs)),
      words,
      isDown(state) ? words.explain(UNREACHABLE) : words.say("noSources"),
    );
  }

  return {
    nowMs,
    words,
    tenant: state.tenant,
    isDown: isDown(state),
    summaries,
    summarize(sources, tie) {
      // Most badges name one source, and its id is the cheapest key.
      const key = typeof sources === "string" && !tie ? sources : JSON.stringify([sources, tie]);
      let summary = summaries.get(key);
      if (!summary) {
        summary = replaceEqualDeep(earlier?.get(key), create(sources, tie));
        summaries.set(key, summary);
      }
      return summary;
    },
  };
}
