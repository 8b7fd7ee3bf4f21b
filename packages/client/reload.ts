import { append, MINUTE_MS } from "../core/shared.js";
import { adviceOn } from "./advice.js";
import { stopwatchMs } from "./clock.js";
import { isAwaitingSnapshot, isSameData, isWanting, type Held, type Part } from "./holding.js";
import { mountedData } from "./mounted.js";
import type { ParsedReadings } from "./reading.js";
import { withHoldings, type State } from "./state.js";

const MAX_WAIT_MS = 5 * MINUTE_MS;
/** `router.refresh()` returns before its request has left, so data may still come after a call. */
const GRACE_MS = 10_000;

/** One source of one part, for which an `onNewData` answers. */
interface Need extends Held {
  id: string;
  isWanting: boolean;
}

/** The last call of one part's `onNewData`. */
interface Attempt {
  /** Names the data that the part held. For as long as that stays the same, calls bring nothing. */
  dataKey: string;
  /** The answer that caused it. */
  answer: ParsedReadings | undefined;
  waitMs: number;
  atMs: number;
  isRunning?: boolean;
}

export interface Reloader {
  /** Calls each `onNewData` that is due, or all of them. */
  run: (intervalMs: number, isForced?: boolean) => void;
  stop: () => void;
}

/** By the part whose `onNewData` is to be called. A tile with none of its own has the provider's. */
function needsOf(state: State, isForced?: boolean): Map<Part, Need[]> {
  const needs = new Map<Part, Need[]>();
  for (const [id, helds] of mountedData(state)) {
    const latest = state.latest?.get(id);
    for (const held of latest ? helds : []) {
      const caller = held.part && (held.part.onNewData ? held.part : state.provider.part);
      const need = { ...held, id, isWanting: Boolean(latest && isWanting(held, latest)) };
      if (caller?.onNewData && (need.isWanting || isForced)) append(needs, caller, need);
    }
  }
  return needs;
}

/** Calls `onNewData` for the parts whose data is outdated, with waits that double while it stays so. */
export function startReloading(getState: () => State, setState: (state: State) => void): Reloader {
  const attempts = new Map<object, Attempt>();
  const timers = new Set<ReturnType<typeof setTimeout>>();
  let isStopped = false;

  function afterGrace(act: () => void) {
    if (isStopped) return;
    const timer = setTimeout(() => {
      timers.delete(timer);
      act();
    }, GRACE_MS);
    timers.add(timer);
  }

  /** Marks the parts that still hold what they held, and tells whether there are any. */
  function fail(needs: Need[]): boolean {
    let isAnyLeft = false;
    const state = withHoldings(getState(), (holding) => {
      const isLeft = needs.some(
        ({ part, id, reading, isWanting }) =>
          isWanting &&
          part?.key === holding.part.key &&
          isSameData(reading, holding.readings.get(id)),
      );
      isAnyLeft ||= isLeft;
      return isLeft ? { ...holding, hasFailed: true } : holding;
    });
    if (isAnyLeft) setState(state);
    return isAnyLeft;
  }

  /** A tile's snapshot says better what the data came with, as does one that came meanwhile. */
  function vouch({ key, snapshot, expectsSnapshot }: Part, ids: string[], answer?: ParsedReadings) {
    if (expectsSnapshot && snapshot) return;
    const vouched = [...(answer ?? [])].filter(([id]) => ids.includes(id));
    const state = withHoldings(getState(), (holding) => {
      const { part, readings } = holding;
      const isVouched = part.key === key && part.snapshot === snapshot;
      return isVouched ? { part, readings: new Map([...readings, ...vouched]) } : holding;
    });
    setState(state);
  }

  async function call(part: Part, needs: Need[], attempt: Attempt) {
    const ids = [...new Set(needs.map(({ id }) => id))];
    // A call that hangs must not leave a part loading, with no word of how late its data may be.
    if (needs.some(({ reading }) => !reading)) afterGrace(() => attempt.isRunning && fail(needs));
    attempt.isRunning = true;
    try {
      const result = part.onNewData?.(ids);
      // A plain `true` is not awaited, so that a page of nothing but freshness is never behind.
      if (result === true || (await result) === true) vouch(part, ids, attempt.answer);
      afterGrace(() => {
        if (!fail(needs) || needs.every(({ hasFailed }) => hasFailed)) return;
        const what = `onNewData brought no newer snapshot of ${ids.join(", ")}`;
        console.warn(`freshness-kit: ${what}; ${adviceOn("onNewData")}`);
      });
    } catch (error) {
      console.warn("freshness-kit:", error);
      fail(needs);
    }
    attempt.isRunning = false;
  }

  function run(intervalMs: number, isForced?: boolean) {
    const state = getState();
    const nowMs = stopwatchMs();
    const needs = needsOf(state, isForced);
    const wanting = new Set([...needs.keys()].map(({ key }) => key));
    // Polls do not come to the millisecond.
    const isOver = ({ atMs }: Attempt, waitMs: number) =>
      nowMs - atMs >= waitMs - Math.min(intervalMs / 2, GRACE_MS);

    // A tile that gives way to a spinner comes back as another, and must not begin afresh:
    //   call ── unmounted ── the same old data ── mounted ── call ── …
    const unmounted = new Map<string, Attempt>();
    for (const [key, attempt] of attempts) {
      const isMounted = key === state.provider.part.key || state.tiles.has(key);
      if (!isMounted) unmounted.set(attempt.dataKey, attempt);
      const isDone = isMounted ? !attempt.isRunning : isOver(attempt, attempt.waitMs);
      if (isDone && !wanting.has(key)) attempts.delete(key);
    }

    for (const [part, own] of needs) {
      const dataKey = JSON.stringify(
        own.map(({ id, reading }) => [id, reading?.source.revision ?? reading?.source.asOf]),
      );
      const last = attempts.get(part.key) ?? unmounted.get(dataKey);
      const isRepeat = last?.dataKey === dataKey;
      const isBusy = last?.isRunning && !isOver(last, MAX_WAIT_MS);
      const isEarly =
        last && (last.answer === state.latest || (isRepeat && !isOver(last, last.waitMs)));
      if (last) attempts.set(part.key, last);
      if (isBusy || (isEarly && !isForced)) continue;

      // A tile with no snapshot yet is being loaded by the app, and is first given time for that.
      const isLoading = !isRepeat && !isForced && own.every(isAwaitingSnapshot);
      const waitMs = Math.min(isRepeat ? last.waitMs * 2 : intervalMs, MAX_WAIT_MS);
      const attempt = {
        dataKey,
        answer: isLoading ? last?.answer : state.latest,
        waitMs,
        atMs: nowMs,
      };
      attempts.set(part.key, attempt);
      if (!isLoading) void call(part, own, attempt);
    }
  }

  return {
    run,
    stop() {
      isStopped = true;
      timers.forEach(clearTimeout);
    },
  };
}
