import { statusAt, toIso, type History, type PastReading } from "../../core/shared.js";
import { historyFailure, HttpError } from "../../server/http/index.js";
import { diagnose, type Observer, type Sla } from "../../server/observer.js";
import type { Store } from "../../server/store/shared.js";
import type { Address } from "../page/data.js";
import { labelOf } from "./incident-pages.js";
import { targetOf } from "./target.js";

function readingUnder(reading: PastReading, sla: Sla): PastReading {
  if (reading.asOf === null) return reading;
  const asOfMs = Date.parse(reading.syncedAt ?? reading.asOf);
  const { warnAtMs, staleAtMs } = sla.deadlines(asOfMs);
  const { reason, maxAgeMs } = reading;
  const under = { ...reading, warnAt: toIso(warnAtMs), staleAt: toIso(staleAtMs) };
  const facts = { ...under, hasSla: sla.limits !== null, problem: reason && diagnose(reason) };
  return { ...under, status: statusAt(facts, asOfMs + (maxAgeMs ?? 0)) };
}

/** History is stored under a source's own limit, and a dashboard may hold it to another. */
async function historyUnder(store: Store, history: History, tenant: string | null, sla: Sla) {
  const range = { fromMs: Date.parse(history.from), toMs: Date.parse(history.to) };
  const timeMs = await store.history.countTime(history.source, tenant, range, (span) =>
    span.asOfMs === null ? span : { ...span, ...sla.deadlines(span.syncedAtMs ?? span.asOfMs) },
  );
  return { ...history, timeMs, readings: history.readings.map((one) => readingUnder(one, sla)) };
}

/** The history of the source in an address: of any tenant, and under any dashboard's limit. */
export async function readHistory(
  observer: Observer,
  address: Address,
  fromMs: number | undefined,
): Promise<History> {
  const { store } = observer;
  if (!store) throw new HttpError(404, "no-store", "No history is kept, since there is no store.");
  const target = targetOf(observer, address);
  if (target.kind !== "source") throw new HttpError(404, "not-found", "No such source.");
  const { source, sla = source.sla } = target;
  const { tenant } = address;
  try {
    const own = await store.history.read(source.id, { tenant, fromMs });
    const history = sla === source.sla ? own : await historyUnder(store, own, tenant, sla);
    const incidents = history.incidents.map((incident) => ({
      ...incident,
      upstream: incident.upstream && labelOf(observer, incident.upstream),
    }));
    return { ...history, incidents };
  } catch (error) {
    throw historyFailure(observer, store, error);
  }
}
