import { styleText } from "node:util";
import { maskCredentials } from "../../server/errors.js";
import type { Host } from "../host.js";
import { Secrets } from "./secrets.js";
import { printable, printableJson } from "./text.js";

const STYLES = {
  fresh: "green",
  warning: "yellow",
  stale: "red",
  unknown: "magenta",
  bold: "bold",
  dim: "dim",
} as const;
export type Style = keyof typeof STYLES | "plain";

/** Text, or text in a style. Either is made printable, whoever wrote it. */
export type Styled = string | readonly [text: string, style: Style];

/** The only way out to stdout and stderr, so that neither escapes nor secrets get there. */
export class Terminal {
  readonly #secrets = new Secrets();
  readonly #hasColour: boolean;
  #hasProgressLine = false;

  constructor(private readonly host: Host) {
    const { NO_COLOR, FORCE_COLOR, TERM } = host.env;
    const isAble = Boolean(host.stdout.isTTY) && TERM !== "dumb";
    this.#hasColour = FORCE_COLOR ? FORCE_COLOR !== "0" : isAble && !NO_COLOR;
  }

  /** From now on, messages show `standIn` where they would hold `secret`. */
  conceal(secret: string, standIn = "***"): void {
    this.#secrets.add(secret, standIn);
  }

  /** For text that a driver, a notifier or a config error wrote. */
  redact(message: string): string {
    return maskCredentials(this.#secrets.mask(message));
  }

  /** One line of the result. */
  print(...spans: Styled[]): void {
    this.printLines([spans]);
  }

  printLines(lines: readonly (readonly Styled[])[]): void {
    const text = lines.map((spans) => `${spans.map((span) => this.#paint(span)).join("")}\n`);
    this.clearProgress();
    this.host.stdout.write(text.join(""));
  }

  printJson(value: unknown): void {
    this.clearProgress();
    this.host.stdout.write(`${printableJson(value)}\n`);
  }

  /** One line on stderr. */
  warn(message: string): void {
    this.clearProgress();
    this.host.stderr.write(`${printable(this.redact(message))}\n`);
  }

  /** A line on stderr that the next output replaces. */
  showProgress(text: string): void {
    this.clearProgress();
    this.host.stderr.write(text);
    this.#hasProgressLine = true;
  }

  clearProgress(): void {
    if (this.#hasProgressLine) this.host.stderr.write("\r\x1b[K");
    this.#hasProgressLine = false;
  }

  #paint(span: Styled): string {
    const [text, style] = typeof span === "string" ? [span, "plain" as const] : span;
    if (!this.#hasColour || style === "plain") return printable(text);
    return styleText(STYLES[style], printable(text), { validateStream: false });
  }
}

/** What every command is given. */
export interface Context {
  host: Host;
  terminal: Terminal;
}
