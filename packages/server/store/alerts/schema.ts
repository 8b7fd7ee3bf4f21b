/** The monitor's part of version 2. */
export const ALERT_MIGRATION: readonly string[] = [];
