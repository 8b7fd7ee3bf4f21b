import type { DeliveryHealth, Observer } from "../../server/observer.js";
import { createPace } from "../../server/store/shared.js";
import type { AlertIncident, DeliveryContext } from "../alert.js";
import type { Memory } from "../memory.js";
import { attempt, SEND_TIMEOUT_MS, type DeliveryFailure } from "./attempt.js";
import { hasCome, MAX_RETRY_MS, sourceIdsOf, type Delivery } from "./delivery.js";
import type { Route } from "./routes.js";

/** Open incidents are renewed only after a check: at any other time, another monitor may have ended them. */
export type Occasion = "check" | "retry";

interface LaneOptions extends Pick<Observer, "now" | "report"> {
  memory: Memory;
  validForMs: () => number;
  /** The open incidents that the notifier has been told of. */
  openIncidents: () => AlertIncident[];
  /** Asks for another round at this time. */
  wakeAt: (dueMs: number) => void;
  onFault: (error: unknown) => void;
}

/** Longer than an attempt; also how long a crash in the middle of one delays its delivery. */
const LEASE_MS = 30_000;
const FIRST_RETRY_MS = 5000;

/** One notifier's deliveries, in order for each source. No lane waits for another. */
export class Lane {
  #deliveries: readonly Delivery[] = [];
  /** The round under way, then the one that waits for it. */
  #rounds = Promise.resolve();
  #queued: Occasion | null = null;
  #stop = new AbortController();
  #pausedUntilMs = 0;
  #lastError: string | null = null;
  #failures = 0;

  constructor(
    readonly route: Route,
    private readonly options: LaneOptions,
  ) {}

  /** Resolves when each of these that is due has been tried. */
  deliver(deliveries: readonly Delivery[], occasion: Occasion): Promise<void> {
    this.#deliveries = deliveries;
    if (!this.#queued) {
      this.#rounds = this.#rounds.then(() => this.#round()).catch(this.options.onFault);
    }
    if (this.#queued !== "check") this.#queued = occasion;
    return this.#rounds;
  }

  /** Breaks off the attempt under way, and makes no other until some work is over. */
  async breakOffUntil(work: Promise<unknown>): Promise<void> {
    this.#stop.abort();
    await work;
    this.#stop = new AbortController();
  }

  health(): DeliveryHealth {
    const { memory, now } = this.options;
    const waiting = this.#deliveries.filter(({ id }) => memory.deliveries.has(id));
    const [oldest] = waiting;
    return {
      notifier: this.route.path,
      waiting: waiting.length,
      oldestWaitingMs: oldest ? Math.max(0, now() - Date.parse(oldest.alert.at)) : null,
      failures: this.#failures,
      // A second attempt shows a failure also where another monitor made the first.
      isFailing: this.#lastError !== null || waiting.some(({ attempts }) => attempts > 1),
      lastError: this.#lastError,
    };
  }

  async #attempt(send: (context: DeliveryContext) => unknown): Promise<DeliveryFailure | null> {
    const { report, validForMs } = this.options;
    const stop = this.#stop.signal;
    if (stop.aborted) return { cause: "the monitor was stopped" };
    const failure = await attempt(send, { validForMs: validForMs(), stop });
    if (failure && this.#lastError === null) {
      const what = failure.isRefusal ? "refused an alert" : "failed";
      const outlook = failure.isFinal || failure.isRefusal ? "" : " and will be tried again";
      report(`The notifier ${this.route.path} ${what}${outlook}: ${failure.cause}`);
    }
    if (failure) this.#failures++;
    this.#lastError = failure && !failure.isFinal ? failure.cause : null;
    return failure;
  }

  async #send(delivery: Delivery): Promise<"sent" | "refused" | "waiting"> {
    const { memory, now } = this.options;
    if (!(await memory.claim(delivery, now() + LEASE_MS))) return "waiting";
    // A copy, since other notifiers and later attempts get the same alert.
    const failure = await this.#attempt((context) =>
      this.route.notifier(structuredClone(delivery.alert), context),
    );
    if (!failure || failure.isFinal) {
      await memory.finish(delivery);
      return "sent";
    }
    const askedMs = Math.ceil(Math.min(failure.retryAfterMs || 0, MAX_RETRY_MS));
    const backOffMs = Math.min(FIRST_RETRY_MS * 2 ** (delivery.attempts - 1), MAX_RETRY_MS);
    if (askedMs > 0) this.#pausedUntilMs = now() + askedMs;
    delivery.isRefused = failure.isRefusal === true;
    await memory.postpone(delivery, now() + Math.max(askedMs, backOffMs));
    return delivery.isRefused ? "refused" : "waiting";
  }

  async #round(): Promise<void> {
    const { memory, now, wakeAt, openIncidents } = this.options;
    const { notifier } = this.route;
    const mayRenew = this.#queued === "check" && notifier.refresh !== undefined;
    this.#queued = null;
    const deliveries = this.#deliveries;
    // Another monitor may have delivered what failed here.
    if (deliveries.length === 0 && !notifier.refresh) this.#lastError = null;
    const isDue = ({ dueMs }: Delivery): boolean => hasCome(dueMs, now());
    const retryAt = (atMs: number): void =>
      wakeAt(hasCome(atMs, now()) ? now() + FIRST_RETRY_MS : atMs);
    const lastDue = deliveries.findLastIndex(isDue);
    const blocked = new Set<string>();
    const refused: Delivery[] = [];
    const pace = createPace();
    let wastedMs = 0;
    const canGoOn = (): boolean =>
      !this.#stop.signal.aborted &&
      wastedMs < SEND_TIMEOUT_MS / 2 &&
      hasCome(this.#pausedUntilMs, now());

    for (const [place, delivery] of deliveries.entries()) {
      await pace();
      if (!memory.deliveries.has(delivery.id)) continue;
      if (!canGoOn()) return retryAt(this.#pausedUntilMs);
      const ids = sourceIdsOf(delivery);
      if (!ids.some((id) => blocked.has(id))) {
        const startedMs = performance.now();
        const mayTry = isDue(delivery) || (delivery.isRefused && place < lastDue);
        const outcome = mayTry ? await this.#send(delivery) : "waiting";
        if (outcome === "sent") await this.#dropRefused(refused);
        else retryAt(delivery.dueMs);
        if (outcome === "refused") refused.push(delivery);
        if (outcome !== "waiting") continue;
        wastedMs += performance.now() - startedMs;
      }
      for (const id of ids) blocked.add(id);
    }
    if (!mayRenew || !canGoOn()) return;
    const open = openIncidents().filter(({ source }) => !blocked.has(source.id));
    if (open.length > 0) await this.#attempt((context) => notifier.refresh?.(open, context));
    else if (deliveries.length === 0) this.#lastError = null;
  }

  /**
   * A refusal is the alert's fault only once the notifier has taken a later one. Until then it may
   * be a wrong credential, and the refused ones keep their place.
   */
  async #dropRefused(refused: Delivery[]): Promise<void> {
    const { memory, report } = this.options;
    for (const delivery of refused.splice(0)) {
      report(`The alert "${delivery.alert.title}" was dropped: ${this.route.path} refused it.`);
      await memory.finish(delivery);
    }
  }
}
