import { kept } from "../../core/shared.js";
import type { TableOrigin } from "../config/source.js";
import type { Database } from "../database.js";
import { fingerprint } from "../fingerprint.js";
import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { failureOf } from "./gate.js";
import { look } from "./look.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import type { Sender } from "./send.js";
import { UUID, type Table } from "./table.js";
import { orderOf } from "./times.js";

// With `tenantSetting`, the app's policies keep tenants apart. Nothing here takes that on trust.

/** For each form that a policy may cast the setting to, a tenant that cannot exist. */
const STRANGERS = {
  integer: "-32768",
  uuid: "f4e54000-0000-0000-0000-00000000dead",
  text: "freshness-kit: no such tenant",
};

type Form = keyof typeof STRANGERS;
type Fate = "sees" | "blind" | "rejected";
type Fates = Partial<Record<Form, Promise<Fate>>>;

const refused = (fix: string): Finding => ({ problem: diagnose("no-tenant", { fix }) });

/** A tenant's own engine is not known at start-up, where any other is refused. */
export function refusalOfSetting(origin: TableOrigin, database: Database): Finding | undefined {
  if (!origin.tenantSetting || database.rowSecurity) return undefined;
  return refused(
    "This tenant's engine has no row-level security for tenantSetting; use tenantColumn.",
  );
}

function seesRows({ parts, failedAt }: Result): boolean {
  return (
    failedAt !== null ||
    parts.some(({ key, newest }) => key !== null || !Number.isNaN(orderOf(newest)))
  );
}

function formOf(tenant: string): Form {
  if (UUID.test(tenant)) return "uuid";
  return /^(0|-?[1-9]\d*)$/.test(tenant) ? "integer" : "text";
}

async function tryStranger(check: TableCheck, form: Form): Promise<Fate> {
  const { table, request, sender } = check;
  const stranger = { ...request, tenant: STRANGERS[form] };
  try {
    return seesRows(await look({ check: { ...check, request: stranger } })) ? "sees" : "blind";
  } catch (error) {
    if (failureOf(table.database, error) !== "query-failed") throw error;
    return "rejected";
  } finally {
    sender.charge([request], sender.costOf(stranger));
  }
}

const fates = new WeakMap<Sender, Map<Table["memo"], Fates>>();

/** The tenants of a table that are checked together share one try. */
function fateOf(check: TableCheck, form: Form): Promise<Fate> {
  const { table, sender } = check;
  const byTable = kept(fates, sender, () => new Map<Table["memo"], Fates>());
  const byForm = kept(byTable, table.memo, (): Fates => ({}));
  return (byForm[form] ??= tryStranger(check, form));
}

/** The policy takes this text but not any text. If it casts, this is "007" for 7, or a UUID in capitals. */
async function castsTenant(check: TableCheck): Promise<boolean> {
  return (
    (await fateOf(check, "integer")) !== "rejected" || (await fateOf(check, "uuid")) !== "rejected"
  );
}

/**
 * Refuses rows that a tenant who cannot exist would see too, or that are another tenant's. A function,
 * a grant or one row can open a policy, so it is tried whenever a tenant sees something new.
 */
export async function refusalOfPolicies(
  check: TableCheck,
  result: Result,
): Promise<Finding | undefined> {
  const { table, request } = check;
  const { parts, lastLoadedAt, failedAt } = result;
  const rows = fingerprint([...parts.flatMap(Object.values), lastLoadedAt, failedAt].join());
  if (!seesRows(result) || rows === request.memo.ownRows) return undefined;
  const form = formOf(request.tenant ?? "");
  const fate = await fateOf(check, form);
  if (fate === "sees") {
    return refused(
      `A tenant that does not exist sees rows here, so the policies do not keep tenants apart by ${table.origin.tenantSetting}. Have every policy for this role compare with that setting, leave shared rows out with where, or use tenantColumn.`,
    );
  }
  if (fate === "rejected" && form === "text" && (await castsTenant(check))) return { asOf: null };
  request.memo.ownRows = rows;
  return undefined;
}
