import { DAY_MS, MINUTE_MS } from "../core/shared.js";
import {
  append,
  createPace,
  describeError,
  waitFor,
  withDeadline,
  type Runtime,
} from "../server/shared.js";
import { DeliveryError, type AlertIncident, type DeliveryContext } from "./alert.js";
import type { Letter, Outbox } from "./outbox.js";
import type { Receiver, Receivers } from "./receivers.js";

/** Empties the outbox, with one lane for each receiver so that none waits for another. */
export interface Courier {
  /**
   * Tries every letter that is due, and gives the number that still wait. Open incidents are renewed
   * only after a check: at any other time, another monitor may have ended them.
   */
  deliver(occasion: "check" | "retry"): Promise<number>;
  /** Gives work that may deliver a moment to finish, then breaks its deliveries off. */
  settle(work: Promise<unknown>): Promise<void>;
}

interface CourierParts {
  runtime: Runtime;
  outbox: Outbox;
  receivers: Receivers;
  validForMs(): number;
  /** The open incidents that a receiver has been told of. */
  openIncidents(receiver: Receiver): AlertIncident[];
  /** Asks for another `deliver` at this time. */
  wakeAt(dueMs: number): void;
  onFault: (error: unknown) => void;
}

interface Lane {
  receiver: Receiver;
  letters: Letter[];
  /** The round under way, then the one that waits for it. */
  rounds: Promise<void>;
  /** What the waiting round is for. */
  queued: "check" | "retry" | null;
  pausedUntilMs: number;
  isFailing: boolean;
}

const SEND_TIMEOUT_MS = 15_000;
/** Longer than an attempt; also how long a crash in the middle of one delays its letter. */
const LEASE_MS = 30_000;
const FIRST_RETRY_MS = 5000;
const MAX_RETRY_MS = 5 * MINUTE_MS;
const KEEP_MS = 90 * DAY_MS;
const STOP_GRACE_MS = 5000;

export function createCourier(parts: CourierParts): Courier {
  const { outbox, receivers } = parts;
  const { report, config } = parts.runtime;
  const { now } = config;
  const lanes = new Map<Receiver, Lane>();
  for (const receiver of receivers.all) {
    const idle = { rounds: Promise.resolve(), queued: null, pausedUntilMs: 0, isFailing: false };
    lanes.set(receiver, { receiver, letters: [], ...idle });
  }
  const breakOffs = new Set<() => void>();
  let isStopping = false;

  /** Null for a success. Never rejects, and ends in time whatever the notifier does. */
  async function attempt(
    lane: Lane,
    send: (context: DeliveryContext) => unknown,
  ): Promise<DeliveryError["advice"] | null> {
    const controller = new AbortController();
    let breakOff!: () => void;
    const stopped = new Promise((_, reject) => (breakOff = () => reject(new Error("stopped"))));
    breakOffs.add(breakOff);
    try {
      if (isStopping) return {};
      const context = { signal: controller.signal, validForMs: parts.validForMs() };
      await withDeadline(SEND_TIMEOUT_MS, async () => Promise.race([send(context), stopped]));
      lane.isFailing = false;
      return null;
    } catch (error) {
      controller.abort();
      const advice = error instanceof DeliveryError ? error.advice : {};
      // A notifier of the user's own may quote its URL, and a webhook's URL is its password.
      const cause = describeError(error).replace(/\b[a-z][\w+.-]*:\/\/\S+/gi, "<url>");
      const outlook = advice.isFinal ? "" : " and will be tried again";
      if (!lane.isFailing) report(`The notifier ${lane.receiver.path} failed${outlook}: ${cause}`);
      lane.isFailing = !advice.isFinal;
      return advice;
    } finally {
      breakOffs.delete(breakOff);
    }
  }

  /** Whether the letter is out of the way. */
  async function send(lane: Lane, letter: Letter): Promise<boolean> {
    if (letter.dueMs > now() || !(await outbox.claim(letter, now(), LEASE_MS))) return false;
    const { notifier } = lane.receiver;
    // A copy, since other receivers and later attempts get the same alert.
    const failure = await attempt(lane, (context) =>
      notifier(structuredClone(letter.alert), context),
    );
    if (!failure || failure.isFinal) {
      await outbox.finish(letter);
      return true;
    }
    const askedMs = Math.min(failure.retryAfterMs ?? 0, MAX_RETRY_MS);
    const backOffMs = Math.min(FIRST_RETRY_MS * 2 ** (letter.attempts - 1), MAX_RETRY_MS);
    if (askedMs > 0) lane.pausedUntilMs = now() + askedMs;
    await outbox.postpone(letter, now() + Math.max(askedMs, backOffMs));
    return false;
  }

  async function round(lane: Lane): Promise<void> {
    const isAfterCheck = lane.queued === "check";
    lane.queued = null;
    const { receiver } = lane;
    const blocked = new Set<string>();
    const pace = createPace();
    let wastedMs = 0;
    const canGoOn = (): boolean =>
      !isStopping && wastedMs < SEND_TIMEOUT_MS / 2 && lane.pausedUntilMs <= now();

    for (const letter of lane.letters) {
      await pace();
      if (letter.state === "finished") continue;
      if (!canGoOn()) return parts.wakeAt(Math.max(lane.pausedUntilMs, now() + FIRST_RETRY_MS));
      const ids = letter.alert.incidents.map(({ source }) => source.id);
      if (!ids.some((id) => blocked.has(id))) {
        const startedMs = performance.now();
        if (await send(lane, letter)) continue;
        wastedMs += performance.now() - startedMs;
        parts.wakeAt(letter.dueMs > now() ? letter.dueMs : now() + FIRST_RETRY_MS);
      }
      for (const id of ids) blocked.add(id);
    }
    if (!isAfterCheck || !receiver.notifier.refresh || !canGoOn()) return;
    const open = parts.openIncidents(receiver).filter(({ source }) => !blocked.has(source.id));
    if (open.length > 0)
      await attempt(lane, (context) => receiver.notifier.refresh!(open, context));
  }

  async function dropIfExpired(letter: Letter, receiver: Receiver | undefined): Promise<void> {
    const { alert } = letter;
    const isOurs = receivers.ofAlert(alert).length > 0;
    const keepMs = isOurs && !receiver ? DAY_MS : KEEP_MS;
    if (now() - Date.parse(alert.at) <= keepMs) return;
    const cause = receiver
      ? `${receiver.path} never took it`
      : `its ${isOurs ? "notifier" : "source"} is gone`;
    report(`The alert "${alert.title}" was dropped: ${cause}.`);
    await outbox.finish(letter);
  }

  return {
    async deliver(occasion) {
      const sorted = new Map<Receiver | undefined, Letter[]>();
      for (const letter of await outbox.list()) {
        const receiver = receivers.ofLetter(letter);
        void dropIfExpired(letter, receiver);
        append(sorted, receiver, letter);
      }
      for (const lane of lanes.values()) {
        lane.letters = sorted.get(lane.receiver) ?? [];
        if (!lane.queued) lane.rounds = lane.rounds.then(() => round(lane)).catch(parts.onFault);
        if (lane.queued !== "check") lane.queued = occasion;
      }
      await Promise.all(Array.from(lanes.values(), (lane) => lane.rounds));
      const ours = [...lanes.values()].flatMap((lane) => lane.letters);
      return ours.filter(({ state }) => state !== "finished").length;
    },

    async settle(work) {
      await waitFor(work, STOP_GRACE_MS);
      isStopping = true;
      for (const breakOff of breakOffs) breakOff();
      await work;
      isStopping = false;
    },
  };
}
