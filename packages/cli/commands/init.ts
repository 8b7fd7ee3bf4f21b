import { existsSync, lstatSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve } from "node:path";
import { ConfigError } from "../../server/config/options.js";
import { Connector, parseFileUrl } from "../connect/connector.js";
import { installCommand } from "../connect/driver.js";
import { findSqlite } from "../connect/sqlite-file.js";
import { counted } from "../wording.js";
import { UsageError, type Host } from "../host.js";
import type { Proposal } from "../inspect/propose.js";
import { writeStarter } from "../inspect/starter-config.js";
import { survey, type ProposedDashboard } from "../inspect/survey.js";
import { yamlText } from "../config/yaml-text.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Styled } from "../terminal/terminal.js";

export interface InitFlags {
  schema?: string;
  output: string;
}

/** How the config names the database, and the variable that is still to be set, if any. */
function referenceTo(
  url: string,
  { env, cwd }: Host,
  folder: string,
): { yaml: string; unset?: string } {
  const file = parseFileUrl(url);
  if (file) {
    const path = isAbsolute(file.path) ? file.path : relative(folder, resolve(cwd, file.path));
    return { yaml: yamlText(`${file.engine}:${path}`) };
  }
  const holder = ["DATABASE_URL", ...Object.keys(env)].find(
    (name) => /^[A-Za-z]\w*$/.test(name) && env[name] === url,
  );
  if (holder) return { yaml: `\${${holder}}` };
  // A password is before the @, and a query can hold one under many names.
  if (!/\/\/.*:.*@|\?/.test(url)) return { yaml: yamlText(url) };
  const unset = env.DATABASE_URL ? "FRESHNESS_DATABASE_URL" : "DATABASE_URL";
  return { yaml: `\${${unset}}`, unset };
}

function rowOf(proposal: Proposal): Styled[] {
  const name: Styled = [proposal.table.name.join("."), "bold"];
  if ("cause" in proposal) return [name, "", "", [`left out: ${proposal.cause}`, "dim"]];
  const { column, sla, basis, oldEvents, zone } = proposal.source;
  const cautions = [oldEvents?.text, zone && !zone.name && "it needs a timeZone"].filter(Boolean);
  const why: Styled =
    cautions.length > 0 ? [`${basis}, but ${cautions.join(", and ")}`, "warning"] : [basis, "dim"];
  return [name, column.name, sla, why];
}

function rowOfView({ view, tables }: ProposedDashboard): Styled[] {
  const names = tables.map(({ name }) => name.join(".")).join(", ");
  return [[view.name.join("."), "bold"], "", "", [`a view, so a dashboard of ${names}`, "dim"]];
}

export async function init(
  context: Context,
  given: string | undefined,
  flags: InitFlags,
): Promise<number> {
  const { host, terminal } = context;
  const output = resolve(host.cwd, flags.output);
  const folder = dirname(output);
  const url = given || host.env.DATABASE_URL;
  if (!url) throw new UsageError("give a database URL, or set DATABASE_URL");
  // Beside a freshness.yaml, a new freshness.yml would take its place.
  const taken = [output, output.replace(/\.yml$/, ".yaml")].find((path) =>
    lstatSync(path, { throwIfNoEntry: false }),
  );
  if (taken)
    throw new UsageError(`${relative(host.cwd, taken)} exists; name another file with --output`);
  if (!existsSync(folder)) throw new UsageError(`there is no folder ${folder}`);

  const connector = new Connector(context, host.cwd);
  const found = await connector
    .connect(url, [given ? "the database" : "DATABASE_URL"])
    .then((database) => survey(context, database, flags.schema))
    .catch((error: unknown) => {
      throw error instanceof ConfigError ? new UsageError(error.message) : error;
    })
    .finally(() => connector.close());

  const { proposals, dashboards, discover } = found;
  const proposed = proposals.filter((proposal) => "source" in proposal).length;
  if (proposals.length > 0) {
    terminal.printLines([
      ...layOutTable(
        ["TABLE", "COLUMN", "LIMIT", "WHY"],
        [...proposals.map(rowOf), ...dashboards.map(rowOfView)],
      ),
      [],
    ]);
  }
  if (proposed === 0 && !discover) {
    const cause =
      proposals.length > 0 ? "no table has a time to read" : "this role sees no table there";
    throw new Error(`${cause}, so nothing was written; try another --schema`);
  }
  const { yaml, unset } = referenceTo(url, host, folder);
  writeFileSync(output, writeStarter({ ...found, name: basename(folder), database: yaml }), {
    flag: "wx",
  });

  const config = output === resolve(host.cwd, "freshness.yml") ? "" : ` --config ${flags.output}`;
  const install = installCommand("libsql", host.env.npm_config_user_agent);
  const steps = [
    unset && [`export ${unset}=…`, "the database's URL, which was kept out of the file"],
    [`npx freshness-kit check${config}`, "how old each table is now"],
    [`npx freshness-kit doctor${config}`, "what would make a badge wrong or costly"],
    !findSqlite(folder) && [install, "for serve to keep history and send alerts"],
    [`npx freshness-kit serve${config}`, "status page, badges, metrics and alerts"],
  ].filter((step) => Array.isArray(step));
  const declared = discover ? ", and those that table comments declare" : "";
  terminal.print(
    ["✓", "fresh"],
    ` Wrote ${flags.output} with ${counted(proposed, "source")}${declared}. Next:`,
  );
  const [, ...lines] = layOutTable(
    ["", ""],
    steps.map(([command, why]) => [`  ${command}`, [why ?? "", "dim"]]),
  );
  terminal.printLines(lines);
  return 0;
}
