import { parseReadNotice } from "../config/notice.js";
import { isRecord } from "../config/options.js";
import type { Read } from "../config/source-options.js";
import { describeError } from "../errors.js";
import { diagnose, isReason } from "../problems.js";
import type { Finding } from "./check.js";

const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** Any problem counts. Only a `meaning` was written for readers, so other text goes to `onError`. */
function problemIn(problem: unknown): Finding {
  if (!problem) return {};
  const { reason, meaning, fix } = Object(problem) as Record<string, unknown>;
  // The usual fixes speak of tables and SQL, which a function may not have.
  const words = { meaning: textOf(meaning), fix: textOf(fix) ?? null };
  if (isReason(reason)) return { problem: diagnose(reason, words) };
  return { problem: diagnose("query-failed", words), detail: describeError(reason ?? problem) };
}

/** A notice never changes a status, so a malformed one is only left out. */
function noticeIn(notice: unknown): Finding {
  try {
    return notice ? { notice: parseReadNotice(notice) } : {};
  } catch (error) {
    return { detail: `The notice that read gave was left out: ${describeError(error)}` };
  }
}

function findingIn(result: unknown): Finding {
  if (result instanceof Error) return problemIn(result);
  if (!isRecord(result) || result instanceof Date) return { asOf: result };
  const { asOf, lastLoadedAt, failedAt, measuredAt, revision, problem, notice } = result;
  return {
    asOf,
    lastLoadedAt,
    failedAt,
    measuredAt,
    revision: revision == null ? undefined : JSON.stringify(revision),
    ...noticeIn(notice),
    ...problemIn(problem),
  };
}

function contextOf(tenant: string | null, signal: AbortSignal): Parameters<Read>[0] {
  if (tenant !== null) return { signal, tenant };
  // With no tenant, such a function could read everyone's rows, and all would be shown its answer.
  return Object.defineProperty({ signal } as Parameters<Read>[0], "tenant", {
    get() {
      throw new Error("read uses tenant, but the source is shared; set perTenant: true");
    },
  });
}

/** Calls a source's `read`. Never rejects. */
export async function callRead(
  read: Read,
  tenant: string | null,
  signal: AbortSignal,
): Promise<Finding> {
  try {
    return findingIn(await read(contextOf(tenant, signal)));
  } catch (error) {
    return { problem: diagnose("query-failed", { fix: null }), detail: describeError(error) };
  }
}
