import {
  judge,
  parseCommonTimestamp,
  parsePlainSla,
  toIso,
  type PlainSla,
} from "../core/shared.js";
import { adviceOn } from "./advice.js";
import { blankSource, readingOf, type ParsedReading } from "./reading.js";
import { summaryOf, type Summary } from "./summary.js";
import { verdictAt } from "./verdict.js";
import type { Words } from "./words.js";

/** A source that is known only by a time and a limit, as a badge that stands alone has them. */
export interface LoneSource {
  reading: ParsedReading;
  /** What is wrong with the limit. The source is then unknown. */
  mistake: string | null;
  /** The same object for as long as it says the same. */
  summarize: (words: Words, nowMs: number) => Summary;
}

export function createLoneSource(asOf: unknown, sla: PlainSla): LoneSource {
  const source = blankSource("", null);
  const time = parseCommonTimestamp(asOf);
  const after = (limitMs?: number | null) =>
    // A `Date` at the end of its range has no later time, which `toJSON` gives as null.
    time && limitMs ? new Date(time.asOfMs + limitMs).toJSON() : null;
  let mistake = null;
  try {
    const limits = parsePlainSla(sla, (text) => adviceOn("sla", text));
    source.hasSla = limits !== null;
    source.warnAt = after(limits?.warnAfterMs);
    source.staleAt = after(limits?.staleAfterMs);
  } catch (error) {
    mistake = (error as Error).message;
  }
  source.asOf = toIso(time && time.asOfMs);
  source.asOfDay = time && time.asOfDay;
  source.asOfMonth = time?.asOfMonth;
  const reading = readingOf(source);

  let last: { words: Words; gist: string; summary: Summary } | undefined;
  return {
    reading,
    mistake,
    summarize(words, nowMs) {
      const gist = judge(reading, nowMs) + words.age(source, nowMs);
      if (last?.words !== words || last.gist !== gist) {
        const verdict = verdictAt({ reading, onPage: source }, words, nowMs);
        last = { words, gist, summary: summaryOf([verdict], words) };
      }
      return last.summary;
    },
  };
}
