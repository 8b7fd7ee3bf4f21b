import type { Messages, PluralForms } from "../react/index.js";

/** Every message and reason. It is plain data, so that a server component can pass it on. */
export type WholeTranslation = Record<keyof Messages, string | PluralForms>;

/** A new message is listed here, so that an upgrade does not break an app's own translation. */
type OptionalKey =
  | "synced"
  | "month"
  | "old"
  | "heldUp"
  | "upToDate"
  | "reloadFailed"
  | "syncFailed"
  | "nothingSynced"
  | "thinGroups"
  | "groupFor"
  | "syncedAt"
  | "failedAt"
  | "timelineAge"
  | "timelinePeak";

/** The messages and reasons of a language. `Required<Translation>` asks for the newer ones too. */
export type Translation = Omit<WholeTranslation, OptionalKey> & Partial<WholeTranslation>;
