import { statusAt, type Notice, type SourceFreshness } from "../../core/shared.js";

const MAX_NAMED_GROUPS = 3;

export const minuteOf = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;

function nameSome(lead: string, keys: (string | null)[], mayBeCut: boolean): string[] {
  if (keys.length === 0) return [];
  const named = keys.slice(0, MAX_NAMED_GROUPS).map((key) => key ?? "NULL");
  const rest = keys.length - named.length;
  const more = rest > 0 ? ` and ${mayBeCut ? "at least " : ""}${rest} more` : "";
  return [`${lead}: ${named.join(", ")}${more}.`];
}

function groupCauses({ groups, hasSla }: SourceFreshness, nowMs: number): string[] {
  if (!groups) return [];
  const behind = groups.oldest.filter((group) => statusAt({ ...group, hasSla }, nowMs) !== "fresh");
  const mayBeCut = behind.length === groups.oldest.length && groups.count > behind.length;
  const keysOf = (hasTime: boolean): (string | null)[] =>
    behind.filter(({ asOf }) => (asOf !== null) === hasTime).map(({ key }) => key);
  return [
    ...nameSome("Missing or incomplete", keysOf(false), mayBeCut),
    ...nameSome("Late", keysOf(true), mayBeCut),
  ];
}

function syncFacts({ syncedAt, lastSyncAt, failedAt }: SourceFreshness): string[] {
  const facts = failedAt ? [`The last sync failed at ${minuteOf(failedAt)}.`] : [];
  if (lastSyncAt) facts.push("Syncs run, but nothing has arrived for longer than quietFor.");
  else if (syncedAt) facts.push(`Synced at ${minuteOf(syncedAt)}, with no newer record.`);
  return facts;
}

/** Why a source is not fresh, and what is known of its syncs, in sentences. */
export function causesOf(source: SourceFreshness, nowMs: number): string[] {
  const { status, dueAt, problem, upstream, isThin } = source;
  const causes = problem ? [problem.meaning] : [];
  if (isThin) causes.push("Rows are arriving, but fewer than minRows.");
  else if (!problem && !upstream && dueAt && status !== "fresh") {
    causes.push(`The load due at ${minuteOf(dueAt)} has not arrived.`);
  }
  causes.push(...groupCauses(source, nowMs));
  if (upstream) {
    const isUnknown = problem?.reason === "upstream-unknown";
    causes.push(`Built from ${upstream.id}${isUnknown ? "" : ", which was late"}.`);
  }
  return [...causes, ...syncFacts(source)];
}

export function describeNotice({ text, url, from, until }: Notice): string {
  const period = [from && `from ${minuteOf(from)}`, until && `until ${minuteOf(until)}`];
  const when = period.filter(Boolean).join(" ");
  return [text, when && `(${when})`, url].filter(Boolean).join(" ");
}
