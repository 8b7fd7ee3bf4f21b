// What the monitor, insights and the command line may see of an instance. Not public.
import { runtimeOf, type Runtime } from "./runtime.js";

export { type DeliveryHealth, storeOf } from "./runtime.js";
export { type Source, definitionOf } from "./config/source.js";
export { type Diagnosis, diagnose, explain, isFailure } from "./problems.js";
export { withoutEntry } from "./registry/assess.js";
export type { Assessment } from "./registry/assessment.js";
export type { Entry } from "./registry/entry.js";
export type { Selected } from "./registry/scope.js";
export { judgedAt } from "./registry/times.js";
export { limitText } from "../core/shared.js";
export type { Sla } from "./sla/sla.js";

export type Observer = Readonly<
  Omit<Runtime, "settings" | "checks" | "define" | "replace" | "accept" | "publish">
>;

export const observe: (freshness: object) => Observer = runtimeOf;
