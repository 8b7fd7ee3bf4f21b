import type { TableOrigin } from "../config/source.js";
import type { Database } from "../database.js";
import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { failureOf } from "./gate.js";
import { look } from "./look.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import { UUID } from "./table.js";
import { orderOf } from "./times.js";

// With `tenantSetting`, the app's policies keep tenants apart. Nothing here takes that on trust.

/** For each form that a policy may cast the setting to, a tenant that cannot exist. */
const STRANGERS = {
  integer: "-32768",
  uuid: "f4e54000-0000-0000-0000-00000000dead",
  text: "freshness-kit: no such tenant",
};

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

function formOf(tenant: string): keyof typeof STRANGERS {
  if (UUID.test(tenant)) return "uuid";
  return /^(0|-?[1-9]\d*)$/.test(tenant) ? "integer" : "text";
}

/** Refuses rows that a tenant who cannot exist would see too, or that are another tenant's. */
export async function refusalOfPolicies(
  check: TableCheck,
  result: Result,
): Promise<Finding | undefined> {
  const { table, request, sender } = check;
  const { origin, database, memo } = table;
  if (!seesRows(result)) return undefined;
  const fateOf = (form: keyof typeof STRANGERS): Promise<"sees" | "blind" | "rejected"> =>
    memo.learnt.once(`${form} stranger under ${result.policies}`, sender.deadline, async () => {
      try {
        const stranger = { ...check, request: { ...request, tenant: STRANGERS[form] } };
        return seesRows(await look({ check: stranger })) ? "sees" : "blind";
      } catch (error) {
        if (failureOf(database, error) !== "query-failed") throw error;
        return "rejected";
      }
    });

  const form = formOf(request.tenant ?? "");
  const fate = await fateOf(form);
  if (fate === "sees") {
    return refused(
      `A tenant that does not exist sees rows here, so the policies do not keep tenants apart by ${origin.tenantSetting}. Have every policy for this role compare with that setting, leave shared rows out with where, or use tenantColumn.`,
    );
  }
  if (fate === "blind" || form !== "text") return undefined;
  // The policy takes this text but not any text. If it casts, this is "007" for 7, or a UUID in capitals.
  const isCast = (await fateOf("integer")) !== "rejected" || (await fateOf("uuid")) !== "rejected";
  return isCast ? { asOf: null } : undefined;
}
