// What `serve` builds its own routes with.
export type { Api, Caller } from "./call.js";
export { historyFailure } from "./history-route.js";
export { HttpError, jsonReply, textReply, toResponse, type ReplyOptions } from "./response.js";
export { createRouter } from "./router.js";
export { scopeOf } from "./scope.js";
