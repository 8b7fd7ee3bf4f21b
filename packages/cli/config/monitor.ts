import { alertmanager, email, slack, webhook, type Monitor } from "../../monitor/index.js";
import { monitorOf, parseMonitorOptions } from "../../monitor/shared.js";
import {
  ConfigError,
  isRecord,
  parseOptions,
  strictOptions,
  suggest,
  text,
  type OptionPath,
} from "../../server/config/options.js";
import type { Database } from "../../server/database.js";
import { queriesOf } from "../../server/probe/index.js";
import type { Observer } from "../../server/observer.js";
import type { Project } from "./project.js";
import type { Terminal } from "../terminal/terminal.js";

const NOTIFIERS = { slack, webhook, email, alertmanager };
const KINDS = Object.keys(NOTIFIERS);

/** Moves a `ConfigError` to where its options stand in the file. */
function under<T>(path: OptionPath, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError([...path, ...error.path], error.advice);
  }
}

/** Its errors never quote the option, which is most likely a secret URL. */
function toNotifier(option: unknown, path: OptionPath, terminal: Terminal): unknown {
  if (typeof option === "function") return option;
  const [entry, second] = isRecord(option) ? Object.entries(option) : [];
  if (!entry || second) {
    const advice = `give one of ${KINDS.join(", ")} for each item, such as "- slack: \${SLACK_WEBHOOK_URL}"`;
    throw new ConfigError(path, `is not a notifier; ${advice}`);
  }
  const [kind, options] = entry;
  if (!KINDS.includes(kind))
    throw new ConfigError(path, `is not a notifier; ${suggest(kind, KINDS)}`);
  const { url = options, secret } = isRecord(options) ? options : {};
  for (const value of [url, secret]) if (typeof value === "string") terminal.conceal(value);
  return under(path, () => NOTIFIERS[kind as keyof typeof NOTIFIERS](options as never));
}

function toNotifiers(option: unknown, path: OptionPath, terminal: Terminal): unknown[] {
  if (option == null) return [];
  if (!Array.isArray(option)) return [toNotifier(option, path, terminal)];
  return option.map((item, at) => toNotifier(item, [...path, at], terminal));
}

const tenantQuery = strictOptions(
  { query: text('try "select id from orgs"') },
  { query: "give SQL whose first column holds the tenants" },
);

/** A file cannot hold a function, so it may give SQL, for the database of its per-tenant sources. */
function toTenants(option: unknown, observer: Observer): unknown {
  if (!isRecord(option)) return option;
  const { query } = parseOptions(tenantQuery, option, ["tenants"]);
  function databaseOfTenants(): Database | undefined {
    const databases = [...observer.sources.values()].flatMap(({ isPerTenant, origin }) =>
      isPerTenant && "database" in origin ? [origin.database] : [],
    );
    const [database] = databases;
    if (typeof database !== "function" && new Set(databases).size <= 1) return database;
    const advice = "cannot be used where per-tenant sources are in several databases; give a list";
    throw new ConfigError(["tenants", "query"], advice);
  }
  databaseOfTenants();
  return async () => {
    const database = databaseOfTenants();
    if (!database) throw new Error("no per-tenant source has a database to run the query on");
    return (await queriesOf(database, observer.timeoutMs)(query)).map(([tenant]) => tenant);
  };
}

/** The monitor that the file's `monitor` option describes. */
export function parseMonitor(
  { file, observer }: Project,
  terminal: Terminal,
  statusUrl?: string,
): Monitor {
  const option = file.option("monitor") ?? {};
  if (!isRecord(option)) {
    throw new ConfigError(["monitor"], "give its options, such as notify, owners and every");
  }
  const notify = toNotifiers(option.notify, ["monitor", "notify"], terminal);
  const byOwner = option.owners ?? {};
  if (!isRecord(byOwner)) {
    throw new ConfigError(
      ["monitor", "owners"],
      "give each owner's name, and its notifiers below it",
    );
  }
  const owners = Object.fromEntries(
    Object.entries(byOwner).map(([name, own]) => [
      name,
      toNotifiers(own, ["monitor", "owners", name], terminal),
    ]),
  );
  const hasImports = Boolean(file.content.dbt || file.content.discover);
  return under(["monitor"], () => {
    const tenants = toTenants(option.tenants, observer);
    const options = { statusUrl, ...option, notify, owners, tenants };
    return monitorOf(observer, parseMonitorOptions(options, observer, hasImports));
  });
}
