import { isMap, isScalar, isSeq, parseDocument, visit, type Document } from "yaml";
import { show, type ConfigError, type OptionPath } from "../../server/config/options.js";
import { MAX_SOURCES } from "../../server/host.js";
import { hideBraces, offsetOf, QUOTE, showBraces, toValue, YamlMistake } from "./yaml-value.js";

const INDENT = "the indentation is off; line this key up with its neighbours, using spaces";
const ADVICE: Record<string, string> = {
  TAB_AS_INDENT: "YAML cannot be indented with tabs; use spaces",
  BAD_INDENT: `${INDENT}, and close every [ and {`,
  BLOCK_AS_IMPLICIT_KEY: `${INDENT}; or, if a value holds ": ", put it in quotes`,
  MULTILINE_IMPLICIT_KEY: 'a key needs a colon and a space after it, as in "sla: 2h"',
  MISSING_CHAR:
    'a closing quote, a comma or the ": " after a key is missing, or a line is misaligned',
  BAD_DQ_ESCAPE: "a backslash is an escape inside double quotes; use single quotes",
  MULTIPLE_DOCS: 'the file holds a second document; remove the "---"',
};

function parse(text: string): Document {
  // Text that was pasted from a web page is indented with no-break spaces.
  const spaced = text.replaceAll("\u00a0", " ");
  // The library's own check for repeated keys takes quadratic time.
  return parseDocument(hideBraces(spaced), { uniqueKeys: false, prettyErrors: false });
}

/** Counts by the indentation alone, since parsing that many sources takes seconds. */
function refuseTooManySources(text: string): void {
  const head = /^sources: *(?:#.*)?\n/m.exec(text);
  if (!head) return;
  const keys = /^( *)[^\s#\]}]/gm;
  keys.lastIndex = head.index + head[0].length;
  let firstIndent: string | undefined;
  let count = 0;
  for (const { 1: indent, index } of text.matchAll(keys)) {
    if (!indent) return;
    firstIndent ??= indent;
    if (indent === firstIndent && ++count > MAX_SOURCES) {
      const limit = MAX_SOURCES.toLocaleString("en");
      throw new YamlMistake(
        index,
        `sources: has more than ${limit}; split them over several files`,
      );
    }
  }
}

export function parseYaml(text: string): unknown {
  const fenceAt = text.search(/^```/m);
  if (fenceAt >= 0)
    throw new YamlMistake(fenceAt, "a Markdown fence was copied too; remove the ``` lines");
  refuseTooManySources(text);
  const document = parse(text);
  const [mistake] = [...document.errors, ...document.warnings];
  if (mistake) throw new YamlMistake(mistake.pos[0], ADVICE[mistake.code] ?? QUOTE);
  return toValue(document.contents);
}

/** Where an option is, or else the nearest of its parents. */
function offsetIn(document: Document, path: OptionPath): number {
  let node: unknown = document.contents;
  let offset = offsetOf(node);
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.source === String(step))
      : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    if (!pair && !item) break;
    offset = offsetOf(pair?.key ?? item);
    node = pair?.value ?? item;
  }
  return offset;
}

/** `readToken:abc` and `readToken=abc` are one word to YAML, and may be a key with its secret. */
const RUN_TOGETHER = /(^|\s)[a-z][\w-]*[:=](?![/:])\S/i;
const NAMES_A_SECRET = /(token|secret|password|authorization)\W+\S/i;
const SECTIONS_WITH_SECRETS = ["serve", "monitor", "databases", "replicas"];
const SPACE = 'a key needs a space after its colon, as in "sla: 2h"';

/** An error quotes the key or value that it is about, which is unsafe where a line was misread. */
function withoutMisreadLines(document: Document, { message, path }: ConfigError): string {
  const sections = SECTIONS_WITH_SECRETS.map((key) => document.get(key, true));
  let safe = message;
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== "string") return;
      const text = showBraces(node.value);
      if (role === "key") {
        if (text === path.at(-1) && RUN_TOGETHER.test(text)) safe = safe.replaceAll(text, "…");
      } else if (RUN_TOGETHER.test(text) || NAMES_A_SECRET.test(text) || sections.includes(node)) {
        safe = safe.replaceAll(show(text), "this text");
      }
    },
  });
  return safe === message ? message : `${safe} (${SPACE})`;
}

/** Where a mistake is, and its message as it may be printed. Parses again, to keep no tree around. */
export function placeInYaml(text: string, error: ConfigError): { offset: number; message: string } {
  const document = parse(text);
  return { offset: offsetIn(document, error.path), message: withoutMisreadLines(document, error) };
}
