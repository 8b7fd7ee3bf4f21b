import { causesOf, createWords } from "../../client/index.js";
import type { Notice, SourceFreshness } from "../../core/shared.js";

export const minuteOf = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;

function syncFacts({ syncedAt, lastSyncAt, failedAt }: SourceFreshness): string[] {
  const facts = failedAt ? [`The last sync failed at ${minuteOf(failedAt)}.`] : [];
  if (lastSyncAt) facts.push("Syncs run, but nothing has arrived for longer than quietFor.");
  else if (syncedAt) facts.push(`Synced at ${minuteOf(syncedAt)}, with no newer record.`);
  return facts;
}

/** Why a source is not fresh, and what is known of its syncs, in sentences. */
export function noteOf(source: SourceFreshness, nowMs: number): string {
  const words = createWords({ locale: "en-GB", timeZone: "UTC" });
  const causes = source.status === "fresh" ? [] : causesOf(source, words, nowMs);
  return [source.problem?.meaning ?? [], causes, syncFacts(source)].flat().join(" ");
}

export function describeNotice({ text, url, from, until }: Notice): string {
  const period = [from && `from ${minuteOf(from)}`, until && `until ${minuteOf(until)}`];
  const when = period.filter(Boolean).join(" ");
  return [text, when && `(${when})`, url].filter(Boolean).join(" ");
}
