import type { Problem, Reason } from "../core/shared.js";

/** A problem with its fix. Readers get only the problem; the fix is for whoever runs the source. */
export interface Diagnosis extends Problem {
  fix: string | null;
}

const WORDS: Record<Reason, [meaning: string, fix?: string]> = {
  "no-record": [
    "No load has been recorded for this source.",
    "Set column to read the table itself, or record each load.",
  ],
  "no-rows": [
    "There is no data here.",
    "Load the table, or check that column is filled in and that where matches rows.",
  ],
  "too-few-rows": [
    "This source holds fewer records than a full load has.",
    "Load the table in full, or lower minRows.",
  ],
  "missing-group": [
    "A part of this source has no records.",
    "Load the missing group, or check the spelling and case of expectGroups.",
  ],
  "no-time-column": [
    "This source has no column that says when its rows were loaded.",
    "Name its time column in column, or record its loads in the log.",
  ],
  "no-time-zone": [
    "The time zone of the newest record is not known.",
    'Set timeZone on this source, or in defaults, to the zone that its times are written in, such as "UTC".',
  ],
  "query-time": [
    "This source gives the time of the check, not the time of its data.",
    "Point this source at a column that is written when rows are loaded.",
  ],
  "modified-time-only": [
    "Only the time of the table's last change is known, not the time of its data.",
    "Point this source at a time column; in dbt, set loaded_at_field.",
  ],
  "unreadable-timestamp": [
    "The value is not a date or time.",
    "Point this source at a time column, or convert it with an expression.",
  ],
  "future-timestamp": [
    "The newest record was dated in the future when it was read.",
    "Set this source's time zone, or leave placeholder rows out with a filter.",
  ],
  "not-found": [
    "The table or column of this source was not found.",
    "Check the spelling and case of table and column, and give a schema as schema.table. A source with no column needs the log, which setup creates.",
  ],
  "not-configured": [
    "No source of this name is configured.",
    "Check the id's spelling, or add it to the config.",
  ],
  "no-tenant": [
    "It is not known whose data this is.",
    "Pass tenant to load, a tenant function to createHandler, or --tenant to a command.",
  ],
  "upstream-unknown": [
    "It is not known whether the data that this source was built from was current.",
    "Lineage needs a reading of each upstream source from the time of the build; give the app a store and run a monitor. It is then known from the next build on.",
  ],
  "query-failed": [
    "The check of this source failed.",
    "Grant SELECT on the table, or correct the source's SQL.",
  ],
  unreachable: [
    "The database of this source could not be reached.",
    "Check the database's URL and login, and that it is running.",
  ],
  timeout: [
    "The check of this source took too long and was cancelled.",
    "Index the column, narrow the check with where, or raise timeout.",
  ],
  checking: ["This source is still being checked."],
  "first-load": ["The first load has not arrived yet."],
  paused: ["Updates are paused."],
};

export const REASONS = Object.keys(WORDS) as readonly Reason[];

/** A reason in its usual words, or in those given. */
export function diagnose(
  reason: Reason,
  words: { meaning?: string | undefined; fix?: string | null | undefined } = {},
): Diagnosis {
  const [usualMeaning, usualFix = null] = WORDS[reason];
  const { meaning = usualMeaning, fix = usualFix } = words;
  return Object.freeze({ reason, meaning, fix });
}

/** The meaning and then the fix, for `onError`, alerts and the command line. */
export function explain({ meaning, fix }: Diagnosis): string {
  return fix ? `${meaning} ${fix}` : meaning;
}

export function isReason(value: unknown): value is Reason {
  return REASONS.includes(value as Reason);
}

const FAILURES: readonly Reason[] = [
  "not-found",
  "query-failed",
  "unreachable",
  "timeout",
  "checking",
];

/** Whether the check itself failed, as opposed to succeeding and finding nothing usable. */
export function isFailure(problem: Problem | null | undefined): boolean {
  return problem != null && FAILURES.includes(problem.reason);
}
