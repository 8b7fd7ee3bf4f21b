/** The keys of a table's comment that make up its `sla`. */
export const LIMIT_KEYS = [
  "sla",
  "staleAfter",
  "cron",
  "cronTimeZone",
  "lag",
  "workingDay",
  "days",
  "hours",
  "breaks",
  "halfDays",
  "holidays",
] as const;

type Pairs = Partial<Record<(typeof LIMIT_KEYS)[number], string>>;

export function splitList(text: string | undefined): string[] | undefined {
  return text?.split(",").map((item) => item.trim());
}

/** `09:00-17:00`. What has no dash is passed on with an empty `to`, to be refused. */
function splitHours(text: string): { from: string; to: string } {
  const [from = "", ...rest] = text.split(/\s*[-–]\s*/);
  return { from, to: rest.join("-") };
}

/** `2026-12-24 09:00-13:00`. */
function splitHalfDay(text: string): object {
  const [day, ...hours] = text.split(/\s+/);
  return { day, ...splitHours(hours.join(" ")) };
}

const isEmpty = (options: object): boolean =>
  Object.values(options).every((value) => value === undefined);

/** The `sla` option, unchecked. */
export function limitIn(pairs: Pairs): unknown {
  const { sla, staleAfter, cron, cronTimeZone, lag, workingDay, hours } = pairs;
  const businessHours = {
    ...(hours !== undefined && splitHours(hours)),
    days: splitList(pairs.days),
    breaks: splitList(pairs.breaks)?.map(splitHours),
    halfDays: splitList(pairs.halfDays)?.map(splitHalfDay),
    holidays: splitList(pairs.holidays),
  };
  const rules = {
    staleAfter: staleAfter === "never" ? null : staleAfter,
    cron,
    timeZone: cronTimeZone,
    lag,
    workingDay,
    businessHours: isEmpty(businessHours) ? undefined : businessHours,
  };
  return isEmpty(rules) ? sla : { warnAfter: sla, ...rules };
}
