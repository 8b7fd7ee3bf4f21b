import { statusAt, type GroupFreshness, type SourceFreshness } from "../core/shared.js";
import { limitMsOf } from "./label.js";
import type { Words } from "./words.js";

/** The groups that have no rows, and then those that are late by their own rows. */
export function lateGroupsOf(
  { groups, problem, upstream }: SourceFreshness,
  nowMs: number,
): GroupFreshness[] {
  // After a failed check, rows may well have arrived.
  const isOwnLateness = !upstream && (!problem || problem.reason === "missing-group");
  return (groups?.oldest ?? []).filter(
    (group) => !group.asOf || (isOwnLateness && /warning|stale/.test(statusAt(group, nowMs))),
  );
}

function groupCauses(source: SourceFreshness, words: Words, nowMs: number): string[] {
  const { groups, isThin } = source;
  const all = lateGroupsOf(source, nowMs);
  function sentence(key: "missingGroups" | "lateGroups" | "thinGroups", some: GroupFreshness[]) {
    const lengths = some.map(({ asOf }) =>
      asOf ? ` ${words.say("groupFor", words.lengthSince(asOf, nowMs))}` : "",
    );
    const shared = new Set(lengths).size === 1 ? lengths[0] : "";
    const names = words.firstOf(
      some.map(({ key }, at) => (key || words.say("unnamedGroup")) + (shared ? "" : lengths[at])),
    );
    // The snapshot holds only the oldest, so if the last of them is listed, the next might be too.
    if (groups && groups.count > groups.oldest.length && some.at(-1) === groups.oldest.at(-1)) {
      names.push(words.say("otherGroups"));
    }
    return some.length ? [words.say(key, words.list(names) + shared)] : [];
  }
  const missing = all.filter((group) => !group.asOf);
  const late = all.filter((group) => group.asOf);
  return [
    ...sentence("missingGroups", missing),
    ...sentence(isThin ? "thinGroups" : "lateGroups", late),
  ];
}

/** Which groups, which upstream source or which load a source that is not fresh is waiting for. */
export function causesOf(source: SourceFreshness, words: Words, nowMs: number): string[] {
  const { upstream, problem, dueAt, isThin } = source;
  const causes = groupCauses(source, words, nowMs);
  if (upstream) {
    const message = problem?.reason === "upstream-unknown" ? "unknownUpstream" : "lateUpstream";
    return [...causes, words.say(message, upstream.label)];
  }
  // After a failed check, the load may well have arrived.
  if (problem) return causes;
  if (isThin) return causes.length ? causes : [words.say("thinLoad")];
  return dueAt ? [...causes, words.say("missed", words.clockTime(dueAt, nowMs))] : causes;
}

/** "limit 2 hours". Null where a schedule, an upstream source or `quietFor` set the deadline. */
export function limitOf(source: SourceFreshness, words: Words): string | null {
  const { dueAt, upstream, lastSyncAt, businessLimitMs } = source;
  if (dueAt || upstream || lastSyncAt) return null;
  if (businessLimitMs) return words.say("businessLimit", words.duration(businessLimitMs, false));
  const limitMs = limitMsOf(source);
  return limitMs ? words.say("limit", words.duration(limitMs)) : null;
}
