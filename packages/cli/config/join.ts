import { isRecord } from "../../server/config/options.js";
import { cannotRead, isUnreadable, ORIGIN_KEYS } from "../../server/host.js";

type Options = Record<string, unknown>;

interface Declared {
  imported: ReadonlyMap<string, unknown>;
  /** What the config file itself has. */
  sources: Options;
  dashboards: Options;
  hasDefaultSla: boolean;
  /** Whether the file may name a source that no import gives at present. It is then unknown. */
  mayLack: boolean;
}

/** All that can be said of a source that has no rows to read. */
const NAMES_AND_LIMIT = ["sla", "label", "owner", "runbook"];

const NOT_IMPORTED = {
  sla: "1h",
  read: cannotRead("not-configured", {
    meaning: "This source is not declared at present.",
    fix: "No table comment or dbt node declares it; restore that, or take its name out of the config.",
  }),
};

const NO_ORIGIN = Object.fromEntries(ORIGIN_KEYS.map((key) => [key, undefined]));

/** The file's options win over imported ones, key by key; a new origin replaces the old one. */
function overlay(imported: unknown, own: unknown): unknown {
  if (!isRecord(imported) || !isRecord(own)) return own;
  if (ORIGIN_KEYS.some((key) => key in own)) return { ...imported, ...NO_ORIGIN, ...own };
  if (!isUnreadable(imported)) return { ...imported, ...own };
  const kept = Object.entries(own).filter(([key]) => NAMES_AND_LIMIT.includes(key));
  return { ...imported, ...Object.fromEntries(kept) };
}

function idsIn(dashboard: unknown): unknown[] {
  return Array.isArray(dashboard) ? dashboard : isRecord(dashboard) ? Object.keys(dashboard) : [];
}

/** Imported sources together with a config file's own, by id. */
export function joinSources(declared: Declared): Map<string, unknown> {
  const { imported, sources, dashboards, hasDefaultSla, mayLack } = declared;
  const all = new Map(imported);
  for (const [id, own] of Object.entries(sources)) {
    // Without an SLA, an entry only adds to an import.
    const isAddition = isRecord(own) && !("sla" in own) && !hasDefaultSla;
    all.set(id, overlay(all.get(id) ?? (mayLack && isAddition ? NOT_IMPORTED : undefined), own));
  }

  const named = [
    ...Object.values(dashboards).flatMap(idsIn),
    ...Object.values(sources).flatMap((own) =>
      isRecord(own) ? [own.dependsOn, own.syncedBy].flat() : [],
    ),
  ];
  for (const id of mayLack ? named : []) {
    if (typeof id === "string" && !all.has(id)) all.set(id, NOT_IMPORTED);
  }
  return all;
}
