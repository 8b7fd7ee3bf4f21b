// What `serve` builds its own routes with.
export type { Admit, Caller } from "./call.js";
export { historyFailure } from "./history-route.js";
export { scopeOfRequest } from "./input.js";
export { toNodeListener } from "./node-listener.js";
export { HttpError, respond, respondJson } from "./response.js";
export { createRouter } from "./router.js";
