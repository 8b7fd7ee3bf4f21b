import { kept, type Reason } from "../core/shared.js";

export interface ErrorContext {
  /** The source's id; null for the store, a notifier or a request. */
  source: string | null;
  reason: Reason | null;
  /** Only for a per-tenant source. */
  tenant?: string;
}

/** Hears of each problem when it begins. The only place that driver text and hosts go. */
export type OnError = (error: Error, context: ErrorContext) => void;

const CREDENTIALS: [RegExp, string][] = [
  [/(:\/\/[^/\s:]*:)\S*@/g, "$1***@"],
  [/(:\/\/)[^/\s:@]+@/g, "$1***@"],
  // Also as the end of a longer name (access_token, PGPASSWORD), and as a key in JSON.
  [
    /((?:passw(?:or)?d|pwd|secret|token|(?:api|access|account|private)[_-]?key|signature|\bsig|\bkey)(?:=|["']\s*:\s*))(?:"[^"]*"|'[^']*'|[^\s&;]+)/gi,
    "$1***",
  ],
  [/\b(Bearer|Basic) [\w+/=.~-]{8,}/g, "$1 ***"],
];

export function maskCredentials(text: string): string {
  return CREDENTIALS.reduce((masked, [pattern, mask]) => masked.replace(pattern, mask), text);
}

/** One line of text. A driver's error object may hold passwords, so nothing else leaves it. */
export function describeError(error: unknown): string {
  const { message, code } = Object(error) as { message?: unknown; code?: unknown };
  const parts = [typeof error === "string" ? error : message, code];
  const [text = "unknown error", suffix] = parts.filter(
    (part): part is string => typeof part === "string" && part !== "",
  );
  const line = suffix && !text.includes(suffix) ? `${text} (${suffix})` : text;
  return maskCredentials(line.slice(0, 2000)).replace(/\s+/g, " ");
}

/** Sources that fail together for one cause, as in an outage, share a line. */
export function createConsoleLog(write = (line: string) => console.error(line)): OnError {
  const lines = new Map<string, Set<string>>();
  function flush(): void {
    for (const [message, named] of lines) {
      const ids = [...named];
      const more = ids.length > 3 ? ` and ${ids.length - 3} more` : "";
      const prefix = ids.length > 0 ? `${ids.slice(0, 3).join(", ")}${more}: ` : "";
      write(`freshness-kit: ${prefix}${message}`);
    }
    lines.clear();
  }
  return ({ message }, { source, tenant }) => {
    if (lines.size === 0) queueMicrotask(flush);
    const ids = kept(lines, message, () => new Set<string>());
    if (source !== null) ids.add(tenant ? `${source} for ${JSON.stringify(tenant)}` : source);
  };
}

export type Report = (message: string, context?: ErrorContext) => void;

export function createReport(onError: OnError = createConsoleLog()): Report {
  const complain = (error: unknown): void =>
    console.error(`freshness-kit: onError failed: ${describeError(error)}`);
  return (message, context = { source: null, reason: null }) => {
    // A broken logger, whether it throws or rejects, must not break a page.
    new Promise((resolve) => resolve(onError(new Error(message), context))).catch(complain);
  };
}
