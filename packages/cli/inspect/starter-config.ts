import { toId } from "../../server/host.js";
import { printable } from "../terminal/text.js";
import type { Proposal, ProposedSource } from "./propose.js";
import { yamlText } from "../config/yaml-text.js";

export interface Starter {
  /** As YAML. */
  database: string;
  /** Set where some tables declare their limits in comments. */
  discover: string | true | undefined;
  proposals: readonly Proposal[];
}

const FOOTER = `
# A dashboard is as fresh as the worst of its sources.
# dashboards:
#   sales: [orders, inventory]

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
  const notes = [
    column.indexed === false && "it has no index",
    others.length > 0 && `or ${others.slice(0, 3).join(", ")}`,
  ].filter(Boolean);
  return [
    `  ${yamlText(id)}:`,
    !isNamedById && `    table: [${table.map(yamlText).join(", ")}]`,
    `    column: ${yamlText(column.name)}${notes.length > 0 ? ` ${comment(notes.join("; "))}` : ""}`,
    oldEvents && `    ${comment(`This is when rows were loaded: ${oldEvents.text}.`)}`,
    where && `    where: ${yamlText(where)} # leaves out placeholder rows`,
    `    sla: ${sla} ${comment(basis)}`,
    zoneLine(source),
    "    # owner: data-eng",
  ].filter((line) => typeof line === "string");
}

/** The text of a first freshness.yml. */
export function writeStarter({ database, discover, proposals }: Starter): string {
  const ids = new Set<string>();
  const sources = proposals.flatMap((proposal) => {
    if (!("source" in proposal)) return [];
    // A key is not filled from the environment, so it must not need the escape that a value does.
    const name = toId((proposal.table.name.at(-1) ?? "").replaceAll("${", "{"));
    let id = name;
    for (let copy = 2; ids.has(id); copy++) id = `${name.slice(0, 190)}_${copy}`;
    ids.add(id);
    return sourceLines(id, proposal.table.name, proposal.source);
  });
  const leftOut = proposals.flatMap((proposal) =>
    "cause" in proposal ? [comment(`  ${proposal.table.name.join(".")}: ${proposal.cause}`)] : [],
  );
  return [
    '# Written by "freshness-kit init". Each column and limit is a proposal: review it, and name an owner.',
    "# A source is late after its sla, and stale after one and a half times that.",
    "",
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
    FOOTER,
  ].join("\n");
}
