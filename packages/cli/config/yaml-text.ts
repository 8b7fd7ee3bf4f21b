import type { SlaOption } from "../../server/values.js";
import { printable } from "../terminal/text.js";

/** Text from a database as a YAML value that reads back the same, and names no variable. */
export function yamlText(text: string): string {
  if (/^[a-z_][\w.]*$/i.test(text) && !/^(true|false|null)$/i.test(text)) return text;
  const literal = text.replace(/\$(?=\{[^{}]*\})/g, "$$$$");
  const isPlain = printable(literal) === literal && !/['\u00a0]/.test(literal);
  return isPlain
    ? `'${literal}'`
    : printable(JSON.stringify(literal)).replaceAll("\u00a0", "\\u00a0");
}

/** A suggested SLA on one line, ready to paste. Its words are ours, and none needs quotes. */
export function slaAsYaml(sla: SlaOption): string {
  return JSON.stringify(sla).replaceAll('"', "").replace(/[:,{]/g, "$& ").replaceAll("}", " }");
}
