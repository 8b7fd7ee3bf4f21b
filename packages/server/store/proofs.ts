import { kept, MINUTE_MS } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import type { DatabaseOption } from "../config/source-options.js";
import { definitionOf, type Source } from "../config/source.js";
import type { Database } from "../database.js";
import { fingerprint } from "../fingerprint.js";
import { runAlone } from "../probe/gate.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";

/**
 * A text that is equal only for entries that read the same rows, or why there is none: the engine
 * cannot tell, has failed to, or has not answered yet.
 */
type Proof = { text: string } | "none" | "failed" | "pending";

export interface EntryProof {
  entry: Entry;
  /** The entry's source when it was asked, which a reload may have replaced since. */
  source: Source;
  proof: Proof;
}

/** One call of `identify`. */
interface Question {
  askedAtMs: number;
  startedMs: number;
  answer: Proof;
  answered: Promise<unknown>;
}

const RETRY_AFTER_MS = 5000;
const LONG_PATIENCE_MS = 5000;

export const textOf = (proof: Proof): string | null =>
  typeof proof === "object" ? proof.text : null;

const digests = new WeakMap<Source, string>();

/** `definitionOf`, short enough to keep in every row. */
export function digestOf(source: Source): string {
  return kept(digests, source, () => fingerprint(definitionOf(source)));
}

/** The databases that checks read, or the function that finds a tenant's. */
function databasesOf({ origin }: Source): readonly DatabaseOption[] {
  if (origin.kind === "read") return [];
  return origin.replicas.length > 0 ? origin.replicas : [origin.database];
}

async function identify(database: Database, timeoutMs: number): Promise<Proof> {
  const text = await database.identify?.((sql) =>
    runAlone(database, timeoutMs, (limits) => database.query(sql, limits)),
  );
  return text ? { text } : "none";
}

/** Shows which rows each entry reads, so that a stored reading stands in only for the same. */
export class Proofs {
  readonly #questions = new WeakMap<Database, Question>();

  constructor(private readonly settings: Settings) {}

  /** Never rejects, and waits for a database at most its patience. */
  of(entries: readonly Entry[], patienceMs = LONG_PATIENCE_MS): Promise<EntryProof[]> {
    // Thousands of tenants share one wait for their database.
    const identities = new Map<Database, Promise<Proof>>();
    const proofOf = async ({ source, tenant }: Entry): Promise<Proof> => {
      const context = { tenant: tenant ?? "" };
      const table = "table" in source.origin ? source.origin.table : null;
      const parts = [digestOf(source), typeof table === "function" ? table(context) : null];
      for (const given of databasesOf(source)) {
        const database =
          typeof given === "function"
            ? await waitFor(Promise.resolve(given(context)), patienceMs)
            : given;
        if (!database) return "pending";
        const asked = identities.get(database) ?? this.#identityOf(database, patienceMs);
        identities.set(database, asked);
        const identity = await asked;
        if (typeof identity === "string") return identity;
        parts.push(identity.text);
      }
      return { text: fingerprint(parts) };
    };
    return Promise.all(
      entries.map(async (entry) => ({
        entry,
        source: entry.source,
        proof: await proofOf(entry).catch((): Proof => "failed"),
      })),
    );
  }

  /** When checks begin or cease to fail, the server that answers next may be another. */
  noteCheck(source: Source, hasFailed: boolean): void {
    for (const database of databasesOf(source)) {
      if (typeof database === "function") continue;
      const answer = this.#questions.get(database)?.answer;
      // A billed engine is asked again only when a check has just woken it.
      const mayHaveChanged = typeof answer === "object" && !database.billed;
      if (hasFailed ? mayHaveChanged : answer === "failed") this.#questions.delete(database);
    }
  }

  /** Patience runs from the question, so a database that hangs costs one wait. */
  async #identityOf(database: Database, patienceMs: number): Promise<Proof> {
    const last = this.#questions.get(database);
    const question = last && this.#stands(database, last) ? last : this.#ask(database);
    // A query that is billed costs more than a wait.
    const endsAtMs = question.startedMs + (database.billed ? LONG_PATIENCE_MS : patienceMs);
    if (question.answer === "pending" && performance.now() < endsAtMs) {
      const isAlive = await waitFor(join(question.answered), endsAtMs - performance.now());
      if (isAlive === false) this.#questions.delete(database);
    }
    return question.answer;
  }

  #stands({ billed }: Database, { askedAtMs, startedMs, answer }: Question): boolean {
    const { now, timeoutMs } = this.settings;
    // The question may have died with the request that put it.
    if (answer === "pending") return performance.now() - startedMs < timeoutMs;
    const lastsMs = answer === "failed" ? RETRY_AFTER_MS : MINUTE_MS;
    // An engine that bills must be left to idle.
    return Boolean(billed) || Math.abs(now() - askedAtMs) < lastsMs;
  }

  #ask(database: Database): Question {
    const { now, timeoutMs } = this.settings;
    const question: Question = {
      askedAtMs: now(),
      startedMs: performance.now(),
      answer: "pending",
      answered: identify(database, timeoutMs)
        // The check that follows meets the same failure, and reports it.
        .catch((): Proof => "failed")
        .then((answer) => (question.answer = answer)),
    };
    this.#questions.set(database, question);
    return question;
  }
}
