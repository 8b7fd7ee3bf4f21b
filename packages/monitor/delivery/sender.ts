import { append, DAY_MS } from "../../core/shared.js";
import type { DeliveryHealth } from "../../server/observer.js";
import { waitFor } from "../../server/timers.js";
import type { Delivery } from "./delivery.js";
import { Lane, type LaneOptions, type Occasion } from "./lane.js";
import { LOG_KEY, type Routes } from "./routes.js";

const STOP_GRACE_MS = 5000;
const KEEP_MS = 90 * DAY_MS;
/** Some receivers refuse a wrong signature as they do a bad alert. This is the time to mend it. */
const KEEP_REFUSED_MS = 7 * DAY_MS;

/** Empties the outbox of what this monitor can deliver. */
export class Sender {
  readonly #lanes = new Map<string, Lane>();

  constructor(
    private readonly routes: Routes,
    private readonly options: LaneOptions,
  ) {
    for (const [key, route] of routes.byKey) this.#lanes.set(key, new Lane(route, options));
  }

  /** Tries every delivery that is due, and gives the number that still wait. */
  async deliver(occasion: Occasion): Promise<number> {
    // A monitor without notifiers cannot tell that one is gone.
    if (this.routes.notifiers.length > 0) await this.#dropExpired();
    const ours = this.options.outbox.list().filter(({ to }) => this.#lanes.has(to));
    const byKey = new Map<string, Delivery[]>();
    for (const delivery of ours) append(byKey, delivery.to, delivery);
    await Promise.all(
      Array.from(this.#lanes, ([key, lane]) => lane.deliver(byKey.get(key) ?? [], occasion)),
    );
    return ours.filter(({ state }) => state !== "finished").length;
  }

  /** Gives work that may deliver a moment to finish, then breaks its deliveries off. */
  async settle(work: Promise<unknown>): Promise<void> {
    await waitFor(work, STOP_GRACE_MS);
    for (const lane of this.#lanes.values()) lane.breakOff();
    await work;
    for (const lane of this.#lanes.values()) lane.resume();
  }

  health(): DeliveryHealth[] {
    return this.routes.notifiers.flatMap(({ key }) => this.#lanes.get(key)?.health() ?? []);
  }

  async #dropExpired(): Promise<void> {
    const { outbox, observer } = this.options;
    const nowMs = observer.now();
    await outbox.countWaits(nowMs);
    const waiting = outbox.list();
    // A notifier that this monitor lacks is another's for as long as someone tries it.
    const tried = new Set(waiting.filter((one) => nowMs - one.dueMs < DAY_MS).map(({ to }) => to));
    for (const delivery of waiting) {
      const { alert, to, waitedMs, isRefused, isReplaced } = delivery;
      const isGone = !this.#lanes.has(to) && !tried.has(to);
      const keepMs = isRefused ? KEEP_REFUSED_MS : KEEP_MS;
      if (waitedMs <= (isGone ? DAY_MS : keepMs)) continue;
      if (!isReplaced && to !== LOG_KEY) {
        const cause = isGone ? "is gone" : "never took it";
        observer.report(`The alert "${alert.title}" was dropped: its notifier ${cause}.`);
      }
      await outbox.finish(delivery);
    }
  }
}
