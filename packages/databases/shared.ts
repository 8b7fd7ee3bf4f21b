// What the command line may use beside each engine's index.ts and url.ts. Not public.
export { EngineError } from "./failure.js";
export { identifyFile } from "./identity.js";
export { ConnectMistake, type Connect, type Connection } from "./url.js";
