import { statusAt, type SourceFreshness } from "../core/shared.js";
import type { ParsedReading } from "./reading.js";
import type { Words } from "./words.js";

function groupCauses({ groups }: SourceFreshness, words: Words, nowMs: number): string[] {
  if (!groups) return [];
  const { count, oldest } = groups;
  const missing = oldest.filter((group) => !group.asOf);
  const late = oldest.filter((group) => ["warning", "stale"].includes(statusAt(group, nowMs)));
  return (
    [
      ["missingGroups", missing],
      ["lateGroups", late],
    ] as const
  ).flatMap(([message, some]) => {
    const names = some.map(({ key }) => key || words.say("unnamedGroup"));
    // The snapshot holds only the oldest, so if the last of them is listed, the next might be too.
    if (count > oldest.length && some.some((group) => group === oldest.at(-1))) {
      names.push(words.say("otherGroups"));
    }
    return names.length ? words.say(message, words.list(names)) : [];
  });
}

/** Which groups, which upstream source or which load a source that is not fresh is waiting for. */
export function causesOf(source: SourceFreshness, words: Words, nowMs: number): string[] {
  const { upstream, problem, dueAt, isThin } = source;
  const causes = groupCauses(source, words, nowMs);
  if (upstream) {
    const message = problem?.reason === "upstream-unknown" ? "unknownUpstream" : "lateUpstream";
    causes.push(words.say(message, upstream.label));
  } else if (isThin && !problem) {
    causes.push(words.say("thinLoad"));
  } else if (dueAt && !problem) {
    // After a failed check, the load may well have arrived.
    causes.push(words.say("missed", words.clockTime(dueAt, nowMs)));
  }
  return causes;
}

/** "limit 2 hours". Under a schedule or a late upstream source, the deadline is not a limit's. */
export function limitOf({ source, asOfMs, warnAtMs }: ParsedReading, words: Words): string | null {
  const { dueAt, upstream, businessLimitMs } = source;
  if (dueAt || upstream) return null;
  if (businessLimitMs) return words.say("businessLimit", words.duration(businessLimitMs, false));
  return asOfMs && warnAtMs ? words.say("limit", words.duration(warnAtMs - asOfMs)) : null;
}
