import {
  alertmanager,
  createMonitor,
  email,
  slack,
  webhook,
  type Monitor,
} from "../../monitor/index.js";
import {
  ConfigError,
  isRecord,
  runtimeOf,
  suggest,
  type Freshness,
  type OptionPath,
} from "../../server/shared.js";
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

/** Imported sources come and go, and a mute that names an absent one must not stop the server. */
function withoutAbsentSources(mute: unknown, { config }: ReturnType<typeof runtimeOf>): unknown[] {
  const isPresent = (id: unknown): boolean => config.sources.has(id as string);
  return [mute ?? []].flat().flatMap((rule: unknown) => {
    if (typeof rule === "string") return [rule].filter(isPresent);
    if (!isRecord(rule) || !rule.sources) return [rule];
    const sources = [rule.sources].flat().filter(isPresent);
    return sources.length > 0 ? [{ ...rule, sources }] : [];
  });
}

/** Reads the `monitor` option once, and gives a function that makes an instance's monitor. */
export function parseMonitor(
  option: unknown = {},
  terminal: Terminal,
  hasImports: boolean,
): (freshness: Freshness) => Monitor {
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
  return (freshness) => {
    const mute = hasImports ? withoutAbsentSources(option.mute, runtimeOf(freshness)) : option.mute;
    return under(["monitor"], () =>
      createMonitor(freshness, { ...option, notify, owners, mute } as never),
    );
  };
}
