import { append } from "../../core/shared.js";
import type { DeliveryHealth } from "../../server/observer.js";
import { waitFor } from "../../server/timers.js";
import type { StoreLink } from "../store-link.js";
import { saveWaits } from "../tables/deliveries.js";
import type { Delivery } from "./delivery.js";
import { countWaits, findExpired } from "./expiry.js";
import { Lane, type LaneParts, type Occasion } from "./lane.js";
import { LOG_KEY, type Routes } from "./routes.js";

/** Empties the outbox of what this monitor can deliver. */
export interface Sender {
  /** Tries every delivery that is due, and gives the number that still wait. */
  deliver(occasion: Occasion): Promise<number>;
  /** Gives work that may deliver a moment to finish, then breaks its deliveries off. */
  settle(work: Promise<unknown>): Promise<void>;
  health: () => DeliveryHealth[];
}

interface SenderParts extends LaneParts {
  link: StoreLink;
  routes: Routes;
}

const STOP_GRACE_MS = 5000;

export function createSender(parts: SenderParts): Sender {
  const { outbox, link, routes, observer } = parts;
  const lanes = new Map(Array.from(routes.byKey, ([key, route]) => [key, new Lane(route, parts)]));
  const hasNotifier = ({ to }: Delivery): boolean => lanes.has(to);
  /** A monitor without notifiers cannot tell that one is gone. */
  const mayDrop = [...lanes.keys()].some((key) => key !== LOG_KEY);

  async function dropExpired(): Promise<void> {
    const nowMs = observer.now();
    const counted = countWaits(outbox.list(), nowMs);
    if (counted.length > 0) await link.attempt((sql) => saveWaits(sql, counted));
    for (const [delivery, cause] of findExpired(outbox.list(), hasNotifier, nowMs)) {
      const { alert, to, isReplaced } = delivery;
      const isLoss = !isReplaced && to !== LOG_KEY;
      if (isLoss) observer.report(`The alert "${alert.title}" was dropped: ${cause}.`);
      await outbox.finish(delivery);
    }
  }

  return {
    async deliver(occasion) {
      // A check's decision has just looked.
      if (occasion === "retry") await link.attempt(outbox.mirror);
      if (mayDrop) await dropExpired();
      const ours = outbox.list().filter(hasNotifier);
      const byKey = new Map<string, Delivery[]>();
      for (const delivery of ours) append(byKey, delivery.to, delivery);
      await Promise.all(
        Array.from(lanes, ([key, lane]) => lane.deliver(byKey.get(key) ?? [], occasion)),
      );
      return ours.filter(({ state }) => state !== "finished").length;
    },

    async settle(work) {
      await waitFor(work, STOP_GRACE_MS);
      for (const lane of lanes.values()) lane.breakOff();
      await work;
      for (const lane of lanes.values()) lane.resume();
    },

    health: () => [...lanes].flatMap(([key, lane]) => (key === LOG_KEY ? [] : [lane.health()])),
  };
}
