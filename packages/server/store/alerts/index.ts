import { chunk, DAY_MS } from "../../../core/shared.js";
import { moveOpenIncidents, upsertIncidents, type IncidentRow } from "../incidents.js";
import { NO_TENANT, overwrite, ROWS_PER_STATEMENT, type Sql } from "../sql.js";
import {
  createStoredDeliveries,
  insertDeliveries,
  markReplaced,
  mayBeOfApp,
  type DeliveryRow,
  type StoredDeliveries,
} from "./deliveries.js";

/** What a monitor remembers of one entry. */
export interface StateRow {
  key: string;
  tenant: string | null;
  /** JSON. */
  state: string;
}

export interface StateChanges {
  revision: number;
  rows: StateRow[];
  /** The rows are all that there are, and not only those that changed. */
  isWhole: boolean;
}

/** All that one decision of a monitor writes. */
export interface AlertCommit {
  /** A state that is quiet holds no trouble, and is deleted in time. */
  states: (StateRow & { isQuiet: boolean })[];
  /** Keys whose open incidents pass to a successor. */
  moves: (readonly [from: string, to: string])[];
  incidents: IncidentRow[];
  deliveries: DeliveryRow[];
  replacedIds: string[];
  nowMs: number;
}

/** The monitor's state and outbox. Everything rejects when the store fails. */
export interface Alerts {
  /** Undefined where nothing was committed since. */
  changesSince(revision: number): Promise<StateChanges | undefined>;
  /**
   * Writes all or nothing as the revision after this one, and rejects if that is taken. So of two
   * monitors that decide the same thing, one writes it and the other reads it.
   */
  commit(revision: number, commit: AlertCommit): Promise<void>;
  deliveries: StoredDeliveries;
}

/** A quiet state is kept for this many revisions, so that other monitors see that it turned quiet. */
const KEPT_REVISIONS = 1000;

const STATE_COLUMNS = ["name", "revision", "quiet_since_ms", "state"];

export function createAlerts(sql: Sql, name: string): Alerts {
  function upsertStates({ states, nowMs }: AlertCommit, revision: number): string[] {
    const tuples = states.map(({ key, tenant, isQuiet, state }) =>
      sql.tuple([key, tenant ?? NO_TENANT, name, revision, isQuiet ? nowMs : null, state]),
    );
    return chunk(tuples, ROWS_PER_STATEMENT).map(
      (part) => `INSERT INTO freshness_alert_states (source_key, tenant, ${STATE_COLUMNS.join()})
      VALUES ${part.join(", ")}
      ON CONFLICT (source_key, tenant) DO UPDATE SET ${overwrite(STATE_COLUMNS)}`,
    );
  }

  return {
    deliveries: createStoredDeliveries(sql, name),

    async changesSince(known) {
      const [row] = await sql.query("SELECT revision FROM freshness_alert_revision");
      const revision = Number(row?.[0]);
      if (revision === known) return undefined;
      // A lower revision is a store that was restored or replaced.
      const isWhole = revision < known || revision - known >= KEPT_REVISIONS;
      const found = await sql.query(
        `SELECT source_key, tenant, state FROM freshness_alert_states
        WHERE revision > ${isWhole ? 0 : known} AND ${mayBeOfApp(sql, name)}`,
      );
      const rows = found.map(([key, tenant, state]) => ({
        key: String(key),
        tenant: tenant === NO_TENANT ? null : String(tenant),
        state: String(state),
      }));
      return { revision, rows, isWhole };
    },

    commit(known, commit) {
      const revision = known + 1;
      return sql.transact([
        // Any other revision gives NULL, which the column refuses.
        `UPDATE freshness_alert_revision SET revision = CASE WHEN revision = ${known} THEN ${revision} END`,
        `DELETE FROM freshness_alert_states
        WHERE revision < ${revision - KEPT_REVISIONS} AND quiet_since_ms < ${commit.nowMs - DAY_MS}`,
        ...upsertStates(commit, revision),
        ...commit.moves.flatMap(([from, to]) => moveOpenIncidents(sql, from, to)),
        ...upsertIncidents(sql, commit.incidents),
        ...insertDeliveries(sql, commit.deliveries, { name, revision }),
        ...markReplaced(sql, commit.replacedIds),
      ]);
    },
  };
}
