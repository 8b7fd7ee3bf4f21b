// What the command line may use beside the index.ts of an engine. Not public.
export { isFileLocked } from "./duckdb/dialect.js";
export { ALIASES, ENGINES } from "./engines.js";
export { EngineError } from "./failure.js";
export { identifyFile } from "./identity.js";
export { ConnectMistake, type Connection } from "./url.js";
