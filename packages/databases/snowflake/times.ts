import { singleQuoteEscaped as literal } from "../quoting.js";

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(\.\d+)? ?(?:(Z)|([+-]\d\d):?(\d\d)?)?)?$/;

/** With its format, since a cast would follow the session's TIMESTAMP_INPUT_FORMAT. */
export function timeLiteral(text: string): string {
  const [, day, time, fraction = ".0", utc, hours, minutes = "00"] = TIME.exec(text) ?? [];
  // Through sqlEngine, a time comes in the session's own format.
  if (day === undefined) return literal(text);
  if (time === undefined) return `TO_DATE('${day}', 'YYYY-MM-DD')`;
  const [wall, format] = [`${day} ${time}${fraction}`, "YYYY-MM-DD HH24:MI:SS.FF"];
  if (!utc && !hours) return `TO_TIMESTAMP_NTZ('${wall}', '${format}')`;
  return `TO_TIMESTAMP_TZ('${wall} ${hours ?? "+00"}:${minutes}', '${format} TZH:TZM')`;
}

/** A condition: in the session's zone, this day begins when it does in UTC. */
export function beginsInUtc(day: string): string {
  return `TO_TIMESTAMP_LTZ('${day}', 'YYYY-MM-DD') = ${timeLiteral(`${day} 00:00:00Z`)}`;
}
