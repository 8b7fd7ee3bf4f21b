import { createRequire } from "node:module";
import { Command, CommanderError, Option } from "commander";
import { describeError } from "../server/errors.js";
import { UsageError, type Host } from "./host.js";
import { Terminal, type Context } from "./terminal/terminal.js";

const EXIT_CODES = `
Exit codes:
  0  success; for check, fresh, warning, paused or before a first load
  1  stale or unknown data, a finding of doctor, or work that failed
  2  a mistake in the command or the config`;

/** Takes a command's arguments and then its flags, and gives the exit code. */
type Run<Given extends unknown[]> = (context: Context, ...given: Given) => Promise<number>;

function createProgram(context: Context, finish: (exitCode: number) => void): Command {
  const { host, terminal } = context;
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const program = new Command("freshness-kit")
    .description("Says how old your data is, and tells its owner first.")
    .version(version)
    .addHelpText("after", EXIT_CODES)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => host.stderr.write(text),
      outputError: (text) =>
        text
          .trim()
          .split("\n")
          .forEach((line) => terminal.warn(line)),
    });
  // Each command's code is loaded when it runs, so that `check` pays for no server or mailer.
  const lazily =
    <Given extends unknown[]>(load: () => Promise<Run<Given>>) =>
    async (...given: Given): Promise<void> =>
      finish(await (await load())(context, ...given));
  const configured = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option("-c, --config <file>", "freshness.yml, or a TypeScript module");
  const scoped = (name: string, description: string): Command =>
    configured(name, description)
      .argument("[sources...]", "default: every source")
      .option("-d, --dashboard <id>", "one dashboard's sources")
      .option("--json", "print JSON");

  scoped("check", "read every source now and print its status")
    .option("-t, --tenant <id>", "whose data to read, for per-tenant sources")
    .addOption(
      new Option("--fail-on <status>", "exit with 1 at this status or a worse one")
        .choices(["warning", "unknown", "stale", "never"])
        .default("unknown"),
    )
    .action(lazily(async () => (await import("./commands/check.js")).check));

  configured("record", "note a finished load or a failed run, as a pipeline's last step")
    .argument("<source>")
    .option("--as-of <time>", 'the time of the newest record, or "now"')
    .option("-t, --tenant <id>", "whose load it is, for a per-tenant source")
    .option("--replace", "let an older time move the log back")
    .addOption(
      new Option("--failed", "the run failed; needs a store").conflicts(["asOf", "replace"]),
    )
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("./commands/record.js")).record));

  configured("notice", "tell a source's readers what you know; with no text, list the notices")
    .argument("[source]")
    .argument("[text]")
    .option(
      "--until <time>",
      'a time, or a duration such as "2h"; default: the end of the incident',
    )
    .option("--from <time>", "the start of planned maintenance")
    .option("--mute", "hold alerts back; needs --until")
    .option("--url <address>", "a link for readers")
    .option("-t, --tenant <id>", "for one tenant of a per-tenant source")
    .option("--all-tenants", "for every tenant of a per-tenant source")
    .option("--end", "end the notice")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("./commands/notice.js")).notice));

  configured("serve", "run the status page, the API, metrics and alerts")
    .option("--host <address>", "default: 127.0.0.1")
    .option("-p, --port <number>", "default: $PORT, or 4646")
    .action(lazily(async () => (await import("./commands/serve.js")).serve));

  configured("test-alert", "send a test alert to each notifier")
    .option("--json", "print JSON")
    .action(lazily(async () => (await import("./commands/test-alert.js")).testAlert));

  scoped("report", "show how each source kept its limit, from the history that serve stores")
    .option("-t, --tenant <id>", "whose history to show, for per-tenant sources")
    .option("--since <duration>", "how far back to look", "30d")
    .action(lazily(async () => (await import("./commands/report.js")).report));

  program
    .command("init")
    .description("look at a database and write a first freshness.yml")
    .argument("[url]", "default: $DATABASE_URL")
    .option("--schema <name>", "default: the connection's own")
    .option("-o, --output <file>", "never overwritten", "freshness.yml")
    .action(lazily(async () => (await import("./commands/init.js")).init));

  scoped("doctor", "find what makes a badge wrong or costly, and print each fix")
    .option("-t, --tenant <id>", "whose rows to examine, for per-tenant sources")
    .action(lazily(async () => (await import("./commands/doctor.js")).doctor));

  configured("retire", "end discovered sources whose table or comment is gone for good")
    .argument("<sources...>")
    .action(lazily(async () => (await import("./commands/retire.js")).retire));

  return program;
}

/** Runs one command line, and gives its exit code. */
export async function run(args: readonly string[], host: Host): Promise<number> {
  const terminal = new Terminal(host);
  let exitCode = 0;
  try {
    const program = createProgram({ host, terminal }, (code) => (exitCode = code));
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const isUsage = error instanceof UsageError;
    terminal.warn(`error: ${isUsage ? error.message : describeError(error)}`);
    return isUsage ? 2 : 1;
  }
}
