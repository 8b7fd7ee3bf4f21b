import { isAlias, isMap, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from "yaml";
import { isRecord, show } from "../../server/config/options.js";

// The library's own `toJS` searches the whole document for each alias, which takes quadratic time.

/** A mistake in the YAML itself. It never quotes a value, since any line may hold a secret. */
export class YamlMistake extends Error {
  constructor(
    readonly offset: number,
    advice: string,
  ) {
    super(advice);
  }
}

export const QUOTE = "a value holds characters that mean something in YAML; put it in quotes";

/** With every alias written out. 50,000 sources of 20 options each are a fifth of it. */
const MAX_VALUES = 5_000_000;

// `{ slack: ${URL} }` is not YAML, yet it is what people write. So the braces of a variable are
// swapped for private-use characters, of the same length, while the file is parsed.
export const hideBraces = (text: string): string =>
  text.replace(/\$\{([^{}\n]*)\}/g, "$\ue000$1\ue001");
export const showBraces = (text: string): string =>
  text.replace(/(?<=\$)\ue000(.*?)\ue001/gs, "{$1}");

export const offsetOf = (node: unknown): number => (node as Node | null)?.range?.[0] ?? 0;

const NO_VALUE =
  "a key has no value; put a space after its colon, and put a value that holds a comma or braces in quotes";
const NO_ANCHOR = "a value that starts with * names an anchor, and none is set; put it in quotes";
const ENDLESS = "an alias stands inside its own anchor, so it nests deeper without end";
const EMPTY_LIMIT = 'is empty; give a duration such as "6h", or null for no end';
const NULL_IS_ENDLESS = ["staleAfter", "quietFor"];

const textOf = ({ value, source }: Scalar): string =>
  typeof value === "string" ? showBraces(value) : String(source);

/** Numbers stay text, as typed: `007` and `1.10` are names here, and `90` lacks its unit. */
function scalarValue(node: Scalar): unknown {
  return node.value === null || typeof node.value === "boolean" ? node.value : textOf(node);
}

function mergedFrom(value: unknown, offset: number): [string, unknown][] {
  const mappings = [value].flat();
  if (!mappings.every(isRecord)) throw new YamlMistake(offset, "<< must merge a mapping");
  return mappings.flatMap((mapping) => Object.entries(mapping));
}

/** The plain value of a parsed document. */
export function toValue(root: unknown): unknown {
  /** `open` while the anchor's own node is being read. */
  const anchors = new Map<string, { value: unknown; size: number } | "open">();
  let size = 0;

  function readAlias(name: string, offset: number): unknown {
    const anchor = anchors.get(name);
    if (!anchor) throw new YamlMistake(offset, NO_ANCHOR);
    if (anchor === "open") throw new YamlMistake(offset, ENDLESS);
    size += anchor.size;
    if (size <= MAX_VALUES) return anchor.value;
    const limit = MAX_VALUES.toLocaleString("en");
    throw new YamlMistake(offset, `aliases expand this file to more than ${limit} values`);
  }

  function readMap({ items }: YAMLMap): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    const given = new Set<string>();
    for (const { key, value } of items) {
      const offset = offsetOf(key);
      if (!isScalar(key)) throw new YamlMistake(offset, QUOTE);
      // As in `{ readToken:abc }`, or after the comma in `{ readToken: abc,def }`.
      if (value === null) throw new YamlMistake(offset, NO_VALUE);
      const name = textOf(key);
      if (given.has(name)) throw new YamlMistake(offset, `${show(name)} is given twice; keep one`);
      given.add(name);
      // To YAML it is null, which here would mean never.
      const isEmpty = isScalar(value) && value.value === null && !value.source;
      if (isEmpty && NULL_IS_ENDLESS.includes(name)) {
        throw new YamlMistake(offset, `${name} ${EMPTY_LIMIT}`);
      }

      if (name !== "<<" || key.type !== "PLAIN") entries.set(name, read(value));
      else {
        for (const [inherited, item] of mergedFrom(read(value), offset)) {
          if (!entries.has(inherited)) entries.set(inherited, item);
        }
      }
    }
    return Object.fromEntries(entries);
  }

  function read(node: unknown): unknown {
    if (isAlias(node)) return readAlias(node.source, offsetOf(node));
    if (!isMap(node) && !isSeq(node) && !isScalar(node)) return null;
    const sizeBefore = size++;
    if (node.anchor) anchors.set(node.anchor, "open");
    const value = isScalar(node)
      ? scalarValue(node)
      : isMap(node)
        ? readMap(node)
        : node.items.map(read);
    if (node.anchor) anchors.set(node.anchor, { value, size: size - sizeBefore });
    return value;
  }

  return read(root);
}
