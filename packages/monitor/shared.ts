// What the command line may use of the monitor. Not public: see index.ts.
export { monitorOf } from "./monitor.js";
export { parseMonitorOptions } from "./options.js";
export { dayText, timeText } from "./time-text.js";
