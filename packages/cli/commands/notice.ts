import { adviseDuration, parseDuration } from "../../core/shared.js";
import { show } from "../../server/config/options.js";
import { withProject, type Project } from "../config/project.js";
import { NEED_A_STORE } from "../config/store.js";
import { UsageError } from "../host.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Styled } from "../terminal/terminal.js";
import { describeNotice } from "./causes.js";
import { asFlagError } from "./flag-error.js";
import { requireOneSource } from "./scope.js";

export interface NoticeFlags {
  config?: string;
  from?: string;
  until?: string;
  url?: string;
  mute?: boolean;
  tenant?: string;
  allTenants?: boolean;
  end?: boolean;
  json?: boolean;
}

/** "2h" is two hours from now. Anything else is a time. */
function timeOf(given: string | undefined, nowMs: number): Date | string | undefined {
  const durationMs = parseDuration(given);
  if (durationMs !== null) return new Date(nowMs + durationMs);
  if (!/^\d{1,4} ?[a-z]+$/i.test(given ?? "")) return given;
  throw new UsageError(`cannot read ${show(given)}; ${adviseDuration(given)}`);
}

function checkArguments(
  id: string | undefined,
  text: string | undefined,
  flags: NoticeFlags,
): void {
  const { end, from, until, url, mute, allTenants } = flags;
  const hasDetails = [from, until, url, mute].some((flag) => flag !== undefined);
  if (end && (id === undefined || text !== undefined || hasDetails)) {
    throw new UsageError("--end takes a source, and no text: notice orders --end");
  }
  if (!end && text === undefined && (hasDetails || allTenants)) {
    throw new UsageError('the text is missing: notice orders "Back by 15:00." --until 2h');
  }
}

function change(
  { freshness, observer }: Project,
  id: string,
  text: string | undefined,
  { from, until, url, mute, tenant, allTenants }: NoticeFlags,
): Promise<void> {
  if (observer.sources.get(id)?.isPerTenant && tenant === undefined && !allTenants) {
    throw new UsageError(`${id} is per tenant; add --tenant <id> or --all-tenants`);
  }
  const period = { from: timeOf(from, observer.now()), until: timeOf(until, observer.now()) };
  const notice = text === undefined ? null : { text, url, mute, ...period };
  return freshness.setNotice(id, notice, { tenant, allTenants }).catch((error: unknown) => {
    throw asFlagError(error, `the notice of ${id} was not stored`);
  });
}

/** Sets a notice, ends one or does neither, and then lists those that hold. */
export function notice(
  context: Context,
  id: string | undefined,
  text: string | undefined,
  flags: NoticeFlags,
): Promise<number> {
  const { terminal } = context;
  checkArguments(id, text, flags);
  return withProject(context, { ...flags, store: "existing" }, async (project) => {
    const { observer } = project;
    if (id !== undefined) requireOneSource(observer, "notice", id);
    const { store } = observer;
    if (!store) throw new Error(`notices ${NEED_A_STORE}`);
    await store.setup();
    if (id !== undefined && (text !== undefined || flags.end)) {
      await change(project, id, text, flags);
    }

    await store.notices.refresh(observer.now());
    const notices = store.notices
      .list(observer.now())
      .filter(({ source }) => id === undefined || source === id)
      .filter(({ tenant }) => flags.tenant === undefined || !tenant || tenant === flags.tenant);
    const rows = notices.map(({ source, tenant, notice: words, isMuting }): Styled[] => [
      [source, "bold"],
      tenant ?? (observer.sources.get(source)?.isPerTenant ? ["all", "dim"] : ""),
      isMuting ? "muted" : "",
      describeNotice(words),
    ]);
    if (flags.json) terminal.printJson({ notices });
    else if (rows.length === 0) terminal.print(`No notice${id === undefined ? "s" : ` on ${id}`}.`);
    else terminal.printLines(layOutTable(["SOURCE", "TENANT", "ALERTS", "NOTICE"], rows));
    return 0;
  });
}
