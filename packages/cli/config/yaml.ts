import { isMap, isScalar, isSeq, parseDocument, visit, type Document, type Node } from "yaml";
import { show, type OptionPath } from "../../server/shared.js";

/** A mistake in the YAML itself. It never quotes the file, whose lines may hold secrets. */
export class YamlMistake extends Error {
  constructor(
    readonly offset: number,
    advice: string,
  ) {
    super(advice);
  }
}

const INDENT = "the indentation is off; line this key up with its neighbours, using spaces";
const QUOTE = "a value holds characters that mean something in YAML; put it in quotes";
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

const MAX_ALIASES = 100_000;

// `{ slack: ${URL} }` is not YAML, yet it is what people write. So the braces of a variable are
// swapped for private-use characters, of the same length, while the file is parsed.
const hideBraces = (text: string): string => text.replace(/\$\{([^{}\n]*)\}/g, "$\ue000$1\ue001");
const showBraces = (text: string): string => text.replace(/(?<=\$)\ue000(.*?)\ue001/gs, "{$1}");

function parse(text: string): Document {
  // Text that was pasted from a web page is indented with no-break spaces.
  const spaced = text.replaceAll("\u00a0", " ");
  // The library's own check for repeated keys takes quadratic time.
  return parseDocument(hideBraces(spaced), { merge: true, uniqueKeys: false, prettyErrors: false });
}

const offsetOf = (node: unknown): number => (node as Node | null)?.range?.[0] ?? 0;

/** Numbers stay text, as typed: `007` and `1.10` are names here, and `90` lacks its unit. */
export function parseYaml(text: string): unknown {
  const fenceAt = text.search(/^```/m);
  if (fenceAt >= 0)
    throw new YamlMistake(fenceAt, "a Markdown fence was copied too; remove the ``` lines");
  const document = parse(text);
  const [mistake] = [...document.errors, ...document.warnings];
  if (mistake) throw new YamlMistake(mistake.pos[0], ADVICE[mistake.code] ?? QUOTE);

  const anchors = new Set<string>();
  visit(document, {
    Alias(_, alias) {
      if (anchors.has(alias.source)) return;
      const advice =
        "a value that starts with * names an anchor, and none is set; put it in quotes";
      throw new YamlMistake(offsetOf(alias), advice);
    },
    Value(role, node) {
      if (node.anchor) anchors.add(node.anchor);
      if (isMap(node)) refuseRepeats(node.items.map(({ key }) => key));
      if (!isScalar(node) || typeof node.value === "symbol") return;
      if (typeof node.value === "string") node.value = showBraces(node.value);
      else if (role === "key" || typeof node.value === "number") node.value = node.source;
    },
  });
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    throw new YamlMistake(
      0,
      `<< must merge a mapping, and aliases expand ${MAX_ALIASES} times at most`,
    );
  }
}

function refuseRepeats(keys: unknown[]): void {
  const seen = new Set<unknown>();
  for (const key of keys) {
    if (!isScalar(key)) throw new YamlMistake(offsetOf(key), QUOTE);
    if (seen.has(key.source)) {
      throw new YamlMistake(offsetOf(key), `${show(key.source)} is given twice; keep one`);
    }
    seen.add(key.source);
  }
}

/** Where an option is, or else the nearest of its parents. Parses again, to keep no tree around. */
export function offsetInYaml(text: string, path: OptionPath): number {
  let node: unknown = parse(text).contents;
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
