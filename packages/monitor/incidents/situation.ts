import type { Observer } from "../../server/observer.js";
import type { MonitorConfig } from "../options.js";
import type { Wave } from "../waves.js";

/** All that a decision goes by, beside what the monitor remembers. */
export interface Situation extends Wave {
  observer: Observer;
  config: MonitorConfig;
  /** When this pass began. */
  passMs: number;
  nowMs: number;
  /** The last pass before this one, if there has been a break since. */
  brokeAtMs: number | null;
  /** It may be this process's only pass, and no store will carry unconfirmed trouble to the next. */
  isForgetful: boolean;
}
