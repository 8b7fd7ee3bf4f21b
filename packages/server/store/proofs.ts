import { MINUTE_MS } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import { definitionOf, type Source } from "../config/source.js";
import type { Database } from "../database.js";
import { fingerprint } from "../fingerprint.js";
import { runAlone } from "../probe/gate.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";

/** What can be shown of the rows that an entry reads. */
export type Proof =
  /** Equal only for entries that read the same rows. */
  | { kind: "proven"; text: string }
  /** Its engine cannot tell, has failed to, or has not answered yet. */
  | { kind: "none" | "failed" | "pending" };

export interface EntryProof {
  entry: Entry;
  /** The entry's source when it was asked, which a reload may have replaced since. */
  source: Source;
  proof: Proof;
}

export interface Proofs {
  /** Never rejects, and waits for a database at most its patience. */
  of(entries: readonly Entry[], patienceMs?: number): Promise<EntryProof[]>;
  /** When checks begin or cease to fail, the server that answers next may be another. */
  noteCheck(source: Source, hasFailed: boolean): void;
}

/** One call of `identify`. */
interface Question {
  askedAtMs: number;
  startedMs: number;
  answer: Proof;
  answered: Promise<unknown>;
}

const ASK_AGAIN_AFTER_MS = MINUTE_MS;
const RETRY_AFTER_MS = 5000;
export const LONG_PATIENCE_MS = 5000;

const FAILED: Proof = { kind: "failed" };

const digests = new WeakMap<Source, string>();

/** `definitionOf`, short enough to keep in every row. */
export function digestOf(source: Source): string {
  const digest = digests.get(source) ?? fingerprint(definitionOf(source));
  digests.set(source, digest);
  return digest;
}

/** The databases that checks read, or the function that finds a tenant's. */
function databasesOf({ origin }: Source) {
  if (origin.kind === "read") return [];
  return origin.replicas.length > 0 ? origin.replicas : [origin.database];
}

export function createProofs({ now, timeoutMs }: Settings): Proofs {
  const questions = new WeakMap<Database, Question>();

  function stands({ billed }: Database, { askedAtMs, startedMs, answer }: Question): boolean {
    // The question may have died with the request that put it.
    if (answer.kind === "pending") return performance.now() - startedMs < timeoutMs;
    // An engine that bills must be left to idle.
    if (billed) return true;
    const lastsMs = answer.kind === "failed" ? RETRY_AFTER_MS : ASK_AGAIN_AFTER_MS;
    return Math.abs(now() - askedAtMs) < lastsMs;
  }

  async function identify(database: Database): Promise<Proof> {
    const text = await database.identify?.((sql) =>
      runAlone(database, timeoutMs, (limits) => database.query(sql, limits)),
    );
    return text ? { kind: "proven", text } : { kind: "none" };
  }

  function ask(database: Database): Question {
    const question: Question = {
      askedAtMs: now(),
      startedMs: performance.now(),
      answer: { kind: "pending" },
      answered: identify(database)
        // The check that follows meets the same failure, and reports it.
        .catch(() => FAILED)
        .then((answer) => (question.answer = answer)),
    };
    questions.set(database, question);
    return question;
  }

  /** Patience runs from the question, so a database that hangs costs one wait. */
  async function identityOf(database: Database, patienceMs: number): Promise<Proof> {
    const last = questions.get(database);
    const question = last && stands(database, last) ? last : ask(database);
    // A query that is billed costs more than a wait.
    const endsAtMs = question.startedMs + (database.billed ? LONG_PATIENCE_MS : patienceMs);
    if (question.answer.kind === "pending" && performance.now() < endsAtMs) {
      const isAlive = await waitFor(join(question.answered), endsAtMs - performance.now());
      if (isAlive === false) questions.delete(database);
    }
    return question.answer;
  }

  return {
    of(entries, patienceMs = LONG_PATIENCE_MS) {
      /** Thousands of tenants share one wait for their database. */
      const identities = new Map<Database, Promise<Proof>>();
      async function proofOf({ source, tenant }: Entry): Promise<Proof> {
        const { origin } = source;
        const context = { tenant: tenant ?? "" };
        const table = "table" in origin ? origin.table : null;
        const parts = [digestOf(source), typeof table === "function" ? table(context) : null];
        for (const given of databasesOf(source)) {
          const database =
            typeof given === "function"
              ? await waitFor(Promise.resolve(given(context)), patienceMs)
              : given;
          if (!database) return { kind: "pending" };
          const asked = identities.get(database) ?? identityOf(database, patienceMs);
          identities.set(database, asked);
          const identity = await asked;
          if (identity.kind !== "proven") return identity;
          parts.push(identity.text);
        }
        return { kind: "proven", text: fingerprint(parts) };
      }
      return Promise.all(
        entries.map(async (entry) => ({
          entry,
          source: entry.source,
          proof: await proofOf(entry).catch(() => FAILED),
        })),
      );
    },

    noteCheck(source, hasFailed) {
      for (const database of databasesOf(source)) {
        if (typeof database === "function") continue;
        const { kind } = questions.get(database)?.answer ?? {};
        // A billed engine is asked again only when a check has just woken it.
        const isOutdated = hasFailed ? kind === "proven" && !database.billed : kind === "failed";
        if (isOutdated) questions.delete(database);
      }
    },
  };
}
