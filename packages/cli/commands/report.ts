import { adviseDuration, DAY_MS, lengthText, parseDuration } from "../../core/shared.js";
import { buildReport, type FreshnessReport, type SourceReport } from "../../insights/index.js";
import { show } from "../../server/config/options.js";
import { withProject } from "../config/project.js";
import { slaAsYaml } from "../config/yaml-text.js";
import { counted } from "../wording.js";
import { UsageError } from "../host.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Styled } from "../terminal/terminal.js";
import { minuteOf } from "./causes.js";
import { asFlagError } from "./flag-error.js";
import { scopeOf, type ScopeFlags } from "./scope.js";

const HEAD = ["SOURCE", "LIMIT", "WITHIN", "OBSERVED", "INCIDENTS", "LOADS", "SUGGESTED"];
const NO_HISTORY = 'there is no history yet; "freshness-kit serve" records it';
const NOT_SET_UP =
  'the store is not set up for this release; run "freshness-kit serve" or setup(), which keep any history that it holds';

/** Rounded down, so that 100% means always. */
function percent(share: number | null): string {
  if (share === null) return "–";
  return share > 0 && share < 0.001 ? "<0.1%" : `${Math.floor(share * 1000 + 1e-9) / 10}%`;
}

function rowOf(source: SourceReport): Styled[] {
  const { id, limit, withinSla, observed, incidents, cadence, suggested, criesWolf } = source;
  const quiet = source.longestQuietMs
    ? `, quiet for up to ${lengthText(source.longestQuietMs)}`
    : "";
  return [
    [id, "bold"],
    [limit, criesWolf ? "warning" : "plain"],
    percent(limit === "none" ? null : withinSla),
    percent(observed),
    String(incidents.length),
    cadence ? cadence.text + quiet : ["too few seen", "dim"],
    suggested ? `${suggested.limit} (${counted(suggested.alerts, "alert")})` : "",
  ];
}

function wolvesOf(source: SourceReport): Styled[][] {
  const { id, suggested, overrides } = source;
  return [{ ...source, dashboards: [] }, ...overrides].flatMap(
    ({ criesWolf, limit, alerts, dashboards }): Styled[][] => {
      if (!criesWolf || !suggested) return [];
      const where = dashboards.length > 0 ? ` on ${dashboards.join(", ")}` : "";
      return [
        [
          [`! ${id}${where} cries wolf`, "warning"],
          `: ${limit} means ${counted(alerts, "alert")}, and this would mean ${suggested.alerts}:`,
        ],
        [`    sla: ${slaAsYaml(suggested.sla)}`],
      ];
    },
  );
}

function linesOf({ from, to, sources }: FreshnessReport): Styled[][] {
  const wolves = sources.flatMap(wolvesOf);
  const worstFirst = sources.toSorted((a, b) => (a.withinSla ?? 2) - (b.withinSla ?? 2));
  const period = `${minuteOf(from)} to ${minuteOf(to)}`;
  return [
    ...layOutTable(HEAD, worstFirst.map(rowOf)),
    ...(wolves.length > 0 ? [[], ...wolves] : []),
    [],
    [[`${period}. WITHIN is the share of observed time inside the limit.`, "dim"]],
  ];
}

export function report(
  context: Context,
  names: string[],
  flags: ScopeFlags & { since: string },
): Promise<number> {
  const sinceMs = parseDuration(flags.since);
  if (!sinceMs) {
    throw new UsageError(
      `--since cannot read ${show(flags.since)}; ${adviseDuration(flags.since)}`,
    );
  }
  return withProject(context, { ...flags, store: "existing" }, async ({ freshness, observer }) => {
    const { tenant } = flags;
    const { items } = observer.select(scopeOf(observer, names, flags));
    const { store } = observer;
    if (!store) throw new Error(NO_HISTORY);
    const chosen = items.filter(({ kind }) => kind !== "no-tenant" || names.length > 0);
    const options = { sources: chosen.map(({ id }) => id), tenant, days: sinceMs / DAY_MS };
    const built = await buildReport(freshness, options).catch((error: unknown) => {
      if (store.sql.isMissing(error)) throw new Error(NOT_SET_UP);
      throw asFlagError(error, "the history could not be read");
    });
    const leftOut = counted(items.length - chosen.length, "per-tenant source");
    const note: Styled[][] =
      chosen.length < items.length ? [[[`${leftOut} left out; add --tenant <id>.`, "dim"]]] : [];
    if (flags.json) context.terminal.printJson(built);
    else context.terminal.printLines([...linesOf(built), ...note]);
    return 0;
  });
}
