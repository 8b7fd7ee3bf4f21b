import type { ENGLISH, Message } from "../client/index.js";
import type { Reason } from "../core/shared.js";
import type { TABLE_ENGLISH } from "./table/messages.js";
import type { TIMELINE_ENGLISH } from "./timeline/messages.js";

export type MessageKey =
  keyof typeof ENGLISH | keyof typeof TABLE_ENGLISH | keyof typeof TIMELINE_ENGLISH | Reason;

/**
 * Every string that the components show. A message is text with at most one `{placeholder}`, or a
 * function of that value. One whose value is a count may give its plural forms, as in
 * `{ one: "1 more", other: "{count} more" }`. A problem's reason, such as `"no-rows"`, replaces
 * the server's sentence.
 */
export type Messages = { [Key in MessageKey]?: Message };
