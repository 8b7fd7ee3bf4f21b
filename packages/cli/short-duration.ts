import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/shared.js";

const UNITS = [
  ["d", DAY_MS],
  ["h", HOUR_MS],
  ["m", MINUTE_MS],
  ["s", 1000],
] as const;

/** As in a config file, to its two largest units: "26h", "1h30m", "3d4h". It rounds down. */
export function shortDuration(durationMs: number): string {
  const fitting = UNITS.filter(([unit, unitMs]) => durationMs >= (unit === "d" ? 2 : 1) * unitMs);
  const [large, small] = fitting;
  if (!large) return durationMs > 0 ? `${Math.floor(durationMs)}ms` : "0s";
  const rest = small ? Math.floor((durationMs % large[1]) / small[1]) : 0;
  return `${Math.floor(durationMs / large[1])}${large[0]}${small && rest ? `${rest}${small[0]}` : ""}`;
}
