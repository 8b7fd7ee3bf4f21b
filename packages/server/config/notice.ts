import * as v from "valibot";
import { isSafeLink, toIso, type Notice } from "../../core/shared.js";
import { parseTime } from "../time/timestamp.js";
import {
  ConfigError,
  fix,
  parseOptions,
  readBy,
  show,
  strictOptions,
  text,
  trueOrFalse,
} from "./options.js";
import { parseTenant, type TenantInput } from "./tenant.js";

/** The notice that a `read` may return. */
export interface ReadNotice {
  /** Plain text, up to 500 characters. */
  text: string;
  /** http, https, or a path on the same site. */
  url?: string | null;
  /** The start of planned maintenance. Text without a zone is UTC. */
  from?: Date | string | number | null;
  /** When the notice ends. Default: with the incident during which it was set. */
  until?: Date | string | number | null;
}

/** Whom a notice on a per-tenant source is for. */
export interface NoticeAudience {
  tenant?: TenantInput;
  allTenants?: boolean;
}

export interface NoticeOptions extends ReadNotice, NoticeAudience {
  /** Holds the source's alerts back until `until`. */
  mute?: boolean;
}

/** A notice to set, or with `notice: null`, to end. */
export interface NoticeChange {
  /** Null for a shared source, and for all tenants. */
  tenant: string | null;
  notice: Notice | null;
  isMuting: boolean;
}

const MAX_TEXT_LENGTH = 500;

/** A safe link that is also well formed, so that a mistake is refused when it is made. */
function isNoticeUrl(url: unknown): boolean {
  if (typeof url !== "string" || url.length > 2000 || /[\s\p{Cc}\\]/u.test(url)) return false;
  return isSafeLink(url) && (url.startsWith("/") || URL.canParse(url));
}

function toInstant(value: unknown): number | null {
  const read = parseTime(value, "UTC");
  return "asOfMs" in read ? read.asOfMs : null;
}

const instant = v.nullish(readBy(toInstant, fix('give a time such as "2026-06-15T15:00:00Z"')));

const words = {
  text: v.pipe(
    text('say what readers should know, such as "Provider outage. Back by 15:00."'),
    v.maxLength(MAX_TEXT_LENGTH, `is too long; the limit is ${MAX_TEXT_LENGTH} characters`),
  ),
  url: v.nullish(
    v.custom<string>(isNoticeUrl, fix('give an http or https URL, or a path such as "/settings"')),
  ),
  from: instant,
  until: instant,
};
const audience = {
  tenant: v.optional(v.unknown()),
  allTenants: v.optional(trueOrFalse),
};
const hints = { text: "say what readers should know" };

const readSchema = strictOptions(words, hints);
const setSchema = strictOptions(
  { ...words, ...audience, mute: v.optional(trueOrFalse, false) },
  hints,
);
const audienceSchema = strictOptions(audience);

function toNotice({ text, url, from, until }: v.InferOutput<typeof readSchema>): Notice {
  if (from != null && until != null && from >= until) {
    throw new ConfigError(["until"], "is not after from; swap them");
  }
  return { text, url: url ?? null, from: toIso(from ?? null), until: toIso(until ?? null) };
}

export function parseReadNotice(option: unknown): Notice {
  return toNotice(parseOptions(readSchema, option, ["notice"]));
}

function tenantOf(
  { tenant, allTenants }: v.InferOutput<typeof audienceSchema>,
  isPerTenant: boolean,
): string | null {
  if (tenant === undefined) {
    if (allTenants || !isPerTenant) return null;
    throw new ConfigError(["tenant"], "is missing; name a tenant, or set allTenants: true");
  }
  if (allTenants) throw new ConfigError(["allTenants"], "cannot go with tenant; keep one of them");
  if (isPerTenant) return parseTenant(tenant);
  throw new ConfigError(
    ["tenant"],
    "cannot be used on a shared source: all tenants see its notice",
  );
}

/** Checks the arguments of `setNotice`. */
export function parseNoticeChange(
  option: unknown,
  audienceOption: unknown,
  { isPerTenant, nowMs }: { isPerTenant: boolean; nowMs: number },
): NoticeChange {
  const given = parseOptions(audienceSchema, audienceOption);
  if (option === null)
    return { tenant: tenantOf(given, isPerTenant), notice: null, isMuting: false };
  const options = parseOptions(setSchema, option);
  const { until, mute, tenant = given.tenant, allTenants = given.allTenants } = options;
  if (until == null && (mute || options.from != null)) {
    throw new ConfigError(["until"], `is missing; ${mute ? "mute" : "from"} needs an end`);
  }
  if (until != null && until <= nowMs) {
    throw new ConfigError(["until"], `${show(toIso(until))} has passed; give a later time`);
  }
  const notice = toNotice(options);
  return { tenant: tenantOf({ tenant, allTenants }, isPerTenant), notice, isMuting: mute };
}
