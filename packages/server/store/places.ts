import { MINUTE_MS } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import { definitionOf, type Source } from "../config/source.js";
import type { Database, RunQuery } from "../database.js";
import { fingerprint } from "../fingerprint.js";
import { runAlone } from "../probe/gate.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";
import type { Location } from "./succession.js";

/** What can be shown of the rows that an entry reads. */
export type Proof =
  /** Equal only for entries that read the same rows. */
  | { kind: "proven"; text: string }
  /** A function that no `name` vouches for, or an engine that cannot identify itself. */
  | { kind: "none" }
  /** Its database failed to say who it is. */
  | { kind: "failed" }
  /** Its database has not said so yet. */
  | { kind: "pending" };

/** Where sources are read. Nothing here rejects, and each call waits at most its patience. */
export interface Places {
  /** The place is empty where nothing can tell databases apart, and null where one has not yet. */
  locate(source: Source): Promise<Location>;
  proofOf(entry: Entry, patienceMs?: number): Promise<Proof>;
  /** After a failed check, the server that answers next may be another. */
  doubt(source: Source): void;
}

/** One question to a database, and its answer. */
interface Asking {
  atMs: number;
  startedMs: number;
  answer: Proof;
  answered: Promise<unknown>;
  /** The callers who wait, by their patience. Thousands of tenants share one timer. */
  waits: Map<number, Promise<unknown>>;
  /** From this answer or an earlier one. */
  location: Location;
}

const ASK_EVERY_MS = MINUTE_MS;
const RETRY_AFTER_MS = 5000;
export const LONG_PATIENCE_MS = 5000;

const NONE: Proof = { kind: "none" };
const FAILED: Proof = { kind: "failed" };
const PENDING: Proof = { kind: "pending" };

export const UNLOCATED: Location = { place: null, site: null, startedAtMs: null };

const digests = new WeakMap<Source, string>();

/** `definitionOf`, short enough to keep in every row. */
export function digestOf(source: Source): string {
  const digest = digests.get(source) ?? fingerprint(definitionOf(source));
  digests.set(source, digest);
  return digest;
}

function databaseOf({ origin }: Source): Database | undefined {
  return origin.kind === "read" || typeof origin.database === "function"
    ? undefined
    : origin.database;
}

export function createPlaces({ name, now, timeoutMs }: Settings): Places {
  const askings = new WeakMap<Database, Asking>();

  function isRecent({ atMs, startedMs, answer }: Asking): boolean {
    // The question may have died with the request that put it.
    if (answer.kind === "pending") return performance.now() - startedMs < timeoutMs;
    return Math.abs(now() - atMs) < (answer.kind === "failed" ? RETRY_AFTER_MS : ASK_EVERY_MS);
  }

  function ask(database: Database, identify: NonNullable<Database["identify"]>): Asking {
    const run: RunQuery = (sql) =>
      runAlone(database, timeoutMs, (limits) => database.query(sql, limits));
    const answered = identify(run).then(
      async (identity) => {
        const place = fingerprint(identity);
        // An app with a name has its keys by that.
        if (name === null && place !== asking.location.place) {
          const site = await database.identifySite?.(run).catch(() => undefined);
          const startedAtMs = site?.startedAtMs ?? null;
          asking.location = { place, site: site ? fingerprint(site.text) : null, startedAtMs };
        }
        asking.answer = { kind: "proven", text: place };
      },
      // The check that follows meets the same failure, and reports it.
      () => (asking.answer = FAILED),
    );
    const asking: Asking = {
      atMs: now(),
      startedMs: performance.now(),
      answer: PENDING,
      answered,
      waits: new Map(),
      location: askings.get(database)?.location ?? UNLOCATED,
    };
    askings.set(database, asking);
    return asking;
  }

  /** Patience runs from the question, so a database that hangs costs one wait. */
  async function identityOf(database: Database, patienceMs: number): Promise<Proof> {
    if (!database.identify) return NONE;
    const last = askings.get(database);
    const asking = last && isRecent(last) ? last : ask(database, database.identify.bind(database));
    const leftMs = asking.startedMs + patienceMs - performance.now();
    if (asking.answer.kind === "pending" && leftMs > 0) {
      const wait = asking.waits.get(patienceMs) ?? waitFor(join(asking.answered), leftMs);
      // Only callers of one turn share it: a timer dies with its request.
      if (!asking.waits.has(patienceMs)) queueMicrotask(() => asking.waits.delete(patienceMs));
      asking.waits.set(patienceMs, wait);
      if ((await wait) === false && askings.get(database) === asking) askings.delete(database);
    }
    return asking.answer;
  }

  async function proofOf({ source, tenant }: Entry, patienceMs: number): Promise<Proof> {
    const proven = (...parts: unknown[]): Proof => ({
      kind: "proven",
      text: fingerprint([digestOf(source), ...parts]),
    });
    const { origin } = source;
    if (origin.kind === "read") return name === null ? NONE : proven(name);
    const context = { tenant: tenant ?? "" };
    const table = typeof origin.table === "function" ? origin.table(context) : null;
    const database =
      typeof origin.database === "function"
        ? await waitFor(Promise.resolve(origin.database(context)), patienceMs)
        : origin.database;
    if (!database) return PENDING;
    // A query that is billed costs more than a wait.
    const identity = await identityOf(database, database.billed ? LONG_PATIENCE_MS : patienceMs);
    return identity.kind === "proven" ? proven(identity.text, table) : identity;
  }

  return {
    proofOf: (entry, patienceMs = LONG_PATIENCE_MS) =>
      proofOf(entry, patienceMs).catch(() => FAILED),

    async locate(source) {
      const database = databaseOf(source);
      if (!database?.identify) return { ...UNLOCATED, place: "" };
      await identityOf(database, LONG_PATIENCE_MS);
      return askings.get(database)?.location ?? UNLOCATED;
    },

    doubt(source) {
      const database = databaseOf(source);
      const asking = database && askings.get(database);
      if (asking?.answer.kind === "proven") asking.atMs = -Infinity;
    },
  };
}
