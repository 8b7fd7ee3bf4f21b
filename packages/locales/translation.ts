import type { Messages, PluralForms } from "../react/index.js";

/** Every message and reason. It is plain data, so that a server component can pass it on. */
export type Translation = Record<keyof Messages, string | PluralForms>;
