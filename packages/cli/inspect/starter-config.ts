import type { TableInfo } from "../../server/database.js";
import { toId } from "../../server/host.js";
import { printable } from "../terminal/text.js";
import type { ProposedSource } from "./propose.js";
import type { Survey } from "./survey.js";
import { yamlText } from "../config/yaml-text.js";

export interface Starter extends Survey {
  /** What to call the app. */
  name: string;
  /** As YAML. */
  database: string;
}

const NO_DASHBOARDS = ["# dashboards:", "#   sales: [orders, inventory]"];

const FOOTER = `
# Where "freshness-kit serve" sends alerts: by owner, and the rest to notify.
# monitor:
#   notify:
#     - slack: \${SLACK_WEBHOOK_URL}
#   owners:
#     data-eng:
#       - webhook: { url: \${DATA_ENG_WEBHOOK_URL}, secret: \${WEBHOOK_SECRET} }
`;

const comment = (text: string): string => `# ${printable(text)}`;

function zoneLine({ zone, column }: ProposedSource): string | false {
  if (zone)
    return `    ${zone.name ? `timeZone: ${zone.name}` : "# timeZone:"} ${comment(zone.basis)}`;
  return (
    (column.kind === "local" || column.kind === "date") &&
    "    # timeZone: UTC # these values carry no zone; name the one that they are written in"
  );
}

function sourceLines(id: string, table: readonly string[], source: ProposedSource): string[] {
  const { column, others, where, oldEvents, sla, basis } = source;
  const isNamedById = table.length === 1 && table[0] === id && !id.includes(".");
  const leftOut = source.isOfRuns ? "failed runs" : "placeholder rows";
  const notes = [
    column.indexed === false && "it has no index",
    others.length > 0 && `or ${others.slice(0, 3).join(", ")}`,
  ].filter(Boolean);
  return [
    `  ${yamlText(id)}:`,
    !isNamedById && `    table: [${table.map(yamlText).join(", ")}]`,
    `    column: ${yamlText(column.name)}${notes.length > 0 ? ` ${comment(notes.join("; "))}` : ""}`,
    oldEvents && `    ${comment(`This is when rows were loaded: ${oldEvents.text}.`)}`,
    where && `    where: ${yamlText(where)} # leaves out ${leftOut}`,
    `    sla: ${sla} ${comment(basis)}`,
    zoneLine(source),
    "    # owner: data-eng",
  ].filter((line) => typeof line === "string");
}

/** A key is not filled from the environment, so it must not need the escape that a value does. */
const idOf = (name = ""): string => toId(name.replaceAll("${", "{"));

/** The text of a first freshness.yml. */
export function writeStarter(starter: Starter): string {
  const { database, discover, proposals } = starter;
  const ids = new Map<TableInfo, string>();
  const taken = new Set<string>();
  const sources = proposals.flatMap((proposal) => {
    if (!("source" in proposal)) return [];
    const name = idOf(proposal.table.name.at(-1));
    let id = name;
    for (let copy = 2; taken.has(id); copy++) id = `${name.slice(0, 190)}_${copy}`;
    taken.add(id);
    ids.set(proposal.table, id);
    return sourceLines(id, proposal.table.name, proposal.source);
  });
  const dashboards = starter.dashboards.map(({ view, tables }) => {
    const listed = tables.map((table) => yamlText(ids.get(table) ?? toId(table.name.at(-1) ?? "")));
    return `  ${yamlText(idOf(view.name.at(-1)))}: [${listed.join(", ")}] # the tables under this view`;
  });
  const leftOut = proposals.flatMap((proposal) =>
    "cause" in proposal ? [comment(`  ${proposal.table.name.join(".")}: ${proposal.cause}`)] : [],
  );
  return [
    '# Written by "freshness-kit init". Each column and limit is a proposal: review it, and name an owner.',
    "# A source is late after its sla, and stale after one and a half times that.",
    "",
    `name: ${yamlText(idOf(starter.name) || "app")} # a store keeps this app's history under it`,
    `database: ${database}`,
    ...(discover
      ? [
          "",
          "# Tables whose comments declare a limit.",
          `discover: ${discover === true ? true : yamlText(discover)}`,
        ]
      : []),
    "",
    "sources:",
    ...sources,
    ...(leftOut.length > 0
      ? [
          "",
          '# Left out. Give one a column, or only an sla and end its loads with "freshness-kit record".',
          ...leftOut,
        ]
      : []),
    "",
    "# A dashboard is as fresh as the worst of its sources.",
    ...(dashboards.length > 0 ? ["dashboards:", ...dashboards] : NO_DASHBOARDS),
    FOOTER,
  ].join("\n");
}
