import * as v from "valibot";
import {
  ConfigError,
  fix,
  isRecord,
  listOf,
  parseOptions,
  strictOptions,
} from "../../server/config/options.js";
import { describeError } from "../../server/errors.js";
import { DeliveryError, type Alert, type BuiltInNotifier } from "../alert.js";
import { digest } from "../digest.js";

export interface EmailOptions {
  /** `"smtps://user:password@mail.example.com"`, or nodemailer's SMTP options. */
  smtp: string | Record<string, unknown>;
  from: string;
  to: string | readonly string[];
}

/** What nodemailer says of a message that at least one recipient took. */
interface Receipt {
  rejectedErrors?: { recipient?: string; responseCode?: number }[];
}

const TIMEOUTS = {
  dnsTimeout: 5000,
  connectionTimeout: 5000,
  greetingTimeout: 10_000,
  socketTimeout: 10_000,
};
const SMTP =
  'give a URL such as "smtps://user:password@mail.example.com", or nodemailer\'s options';

const address = v.pipe(
  v.custom<string>(
    (value) => typeof value === "string" && /^[^\r\n]+@[^\r\n]+$/.test(value.trim()),
    fix('give an address such as "data-eng@example.com"'),
  ),
  v.transform((value) => value.trim()),
);

const optionsSchema = strictOptions(
  {
    smtp: v.custom<EmailOptions["smtp"]>(
      (smtp) => isRecord(smtp) || (typeof smtp === "string" && /^\s*smtps?:\/\/\S/i.test(smtp)),
      `cannot be read; ${SMTP}`,
    ),
    from: address,
    to: v.pipe(listOf(address), v.minLength(1, "is empty; give at least one address")),
  },
  { smtp: SMTP, from: "give the sender's address", to: "give one address or a list" },
);

/**
 * Mails each alert as plain text. The mails of one incident form a thread.
 *
 * @example email({ smtp: process.env.SMTP_URL, from: "freshness@example.com", to: "data-eng@example.com" })
 */
export function email(options: EmailOptions): BuiltInNotifier {
  if (!isRecord(options)) throw new ConfigError(["email"], "give an object with smtp, from and to");
  const { smtp, from, to } = parseOptions(optionsSchema, options, ["email"]);
  /** For alerts that some recipients put off: those who are still owed the mail. */
  const owed = new Map<string, string[]>();

  async function transmit(alert: Alert): Promise<Receipt> {
    const { createTransport } = await import("nodemailer");
    const server = typeof smtp === "string" ? { url: smtp.trim() } : smtp;
    const transport = createTransport({ ...TIMEOUTS, ...server });
    const thread = `<${digest([alert.source.id, alert.incidents[0]?.since], 32)}@freshness-kit>`;
    try {
      return (await transport.sendMail({
        from,
        to,
        ...(owed.has(alert.id) && { envelope: { from, to: owed.get(alert.id) } }),
        subject: alert.title,
        text: alert.text,
        messageId: `<${alert.id}@freshness-kit>`,
        references: thread,
        headers: { "Auto-Submitted": "auto-generated" },
      })) as Receipt;
    } catch (error) {
      // Those who were owed it now refuse for good; the others have it.
      const { rejectedErrors } = error as Receipt;
      if (owed.has(alert.id) && rejectedErrors) return { rejectedErrors };
      // A lasting answer to the message itself, as opposed to the login or an address.
      const { command, responseCode = 0 } = error as { command?: string; responseCode?: number };
      const isRefusal = command === "DATA" && responseCode >= 500;
      throw new DeliveryError(describeError(error), { isRefusal });
    } finally {
      transport.close();
    }
  }

  async function send(alert: Alert): Promise<void> {
    const { rejectedErrors: refusals = [] } = await transmit(alert);
    const putOff = refusals.filter(({ responseCode = 0 }) => responseCode < 500);
    if (putOff.length > 0)
      owed.set(
        alert.id,
        putOff.flatMap(({ recipient }) => recipient ?? []),
      );
    else owed.delete(alert.id);
    if (refusals.length === 0) return;
    const names = refusals.map(({ recipient, responseCode }) => `${recipient} (${responseCode})`);
    throw new DeliveryError(`the server refused ${names.join(", ")}`, {
      isFinal: putOff.length === 0,
    });
  }
  return Object.assign(send, { id: `email ${to.toSorted().join()}` });
}
