import { TAG } from "../billing.js";

export type StatementSettings = Record<string, string>;

/** A row of `system.settings`. Older servers have only the name and the value. */
export interface Setting {
  name: string;
  value: string;
  min?: string | null;
  max?: string | null;
  /** 1 if this user may not change it. */
  readonly?: number;
}

const FIXED: StatementSettings = {
  // The other mode would answer from a part of the rows.
  timeout_overflow_mode: "throw",
  // A cached answer is no new reading, and the cache refuses a query that asks for the time.
  use_query_cache: "0",
  // Killing a query takes a grant that a plain reader lacks. This works only with `readonly`.
  cancel_http_readonly_queries_on_client_close: "1",
  date_time_output_format: "iso",
  output_format_json_quote_64bit_integers: "1",
  log_comment: TAG,
};

export const SETTING_NAMES = ["readonly", "max_execution_time", ...Object.keys(FIXED)];

/** Never above the user's own limit, or outside the bounds of their profile. Zero is no limit. */
function limitS(timeoutMs: number, { value, min, max }: Setting): number {
  // Older servers count whole seconds.
  const limits = [Math.max(1, Math.floor(timeoutMs / 1000)), Number(value), Number(max)];
  return Math.max(Number(min ?? 0), Math.min(...limits.filter((limit) => limit > 0)));
}

/** A setting that the server does not know, or that the user may not change, would fail the statement. */
export function settingsFor(
  current: readonly Setting[],
  timeoutMs: number,
  isRead: boolean,
): StatementSettings {
  const mode = current.find(({ name }) => name === "readonly")?.value;
  function valueOf(setting: Setting): string | undefined {
    if (setting.name === "max_execution_time") return String(limitS(timeoutMs, setting));
    if (setting.name === "readonly") return isRead && mode === "0" ? "2" : undefined;
    return FIXED[setting.name];
  }
  const settings: StatementSettings = {};
  for (const setting of current) {
    const value = valueOf(setting);
    const isLocked = mode === "1" || Number(setting.readonly) === 1;
    if (value !== undefined && !isLocked) settings[setting.name] = value;
  }
  return settings;
}
