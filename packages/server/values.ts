// Readers of the values that the monitor and the command line take as the server does.
export { timerOption } from "./config/config.js";
export { type TenantInput, parseTenant, toTenant } from "./config/tenant.js";
export { type Schedule, parseSchedule } from "./sla/schedule.js";
export { parseTime, parseTimestamp } from "./time/timestamp.js";
export { isTimeZone, timeZoneOption, toWall } from "./time/zone.js";
export { createSlaParser, type SlaOption } from "./sla/sla.js";
