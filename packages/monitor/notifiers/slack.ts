import type { Alert, BuiltInNotifier, DeliveryContext } from "../alert.js";
import { idOf, parseEndpoint, post, type EndpointOptions } from "./endpoint.js";

/** Slack asks for at most 4,000 characters. */
const MAX_LENGTH = 4000;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

function iconOf({ kind, incidents }: Alert): string {
  if (kind === "resolved") return "✅";
  if (kind === "test") return "🔔";
  return incidents.some(({ severity }) => severity === "critical") ? "🚨" : "⚠️";
}

/** Escaped, so that a name such as `<!channel>` stays text, and cut between whole characters. */
function toSlackText(text: string): string {
  const escaped = text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? character);
  if (escaped.length <= MAX_LENGTH) return escaped;
  return `${escaped.slice(0, MAX_LENGTH - 1).replace(/&\w*$|\p{Cs}$/u, "")}…`;
}

/**
 * Posts each alert to a Slack incoming webhook.
 *
 * @example slack(process.env.SLACK_WEBHOOK_URL)
 */
export function slack(options: string | URL | EndpointOptions): BuiltInNotifier {
  const endpoint = parseEndpoint("slack", options, {});

  async function send(alert: Alert, context?: DeliveryContext): Promise<void> {
    const text = toSlackText(`${iconOf(alert)} ${alert.text}`);
    // Without mrkdwn: false, a table named _raw_orders_ would turn italic.
    const message = { text, mrkdwn: false, unfurl_links: false, unfurl_media: false };
    await post(endpoint, JSON.stringify(message), context?.signal);
  }
  return Object.assign(send, { id: idOf("slack", endpoint) });
}
