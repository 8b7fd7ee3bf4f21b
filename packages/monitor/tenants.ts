import { show } from "../server/config/options.js";
import { describeError } from "../server/errors.js";
import type { Observer } from "../server/observer.js";
import { withDeadline } from "../server/timers.js";
import { toTenant, type TenantInput } from "../server/values.js";
import { isQuiet, type States } from "./incidents/state.js";

type TenantList = readonly TenantInput[];

export type TenantsOption =
  TenantList | ((context: { signal: AbortSignal }) => TenantList | PromiseLike<TenantList>);

const GIVE_IDS = "give ids, as text or integers";

/** What to say of a monitor without `tenants`. Undefined where it needs none. */
export function adviseTenants(observer: Observer): string | undefined {
  const source = [...observer.sources.values()].find(({ isPerTenant }) => isPerTenant);
  return (
    source &&
    `is missing, and ${show(source.id)} is per tenant; give the tenants to watch: a list, a function, or in freshness.yml a query`
  );
}

/**
 * Gives a function that asks for the tenants, and never rejects. While the list fails, those
 * in trouble are watched too: after a restart, they are all that is known.
 */
export function createTenantList(
  option: TenantsOption | undefined,
  observer: Observer,
  states: States,
): () => Promise<ReadonlySet<string>> {
  const { report } = observer;
  let tenants: ReadonlySet<string> = new Set();
  let reported: string | null = null;

  /** Once for as long as it lasts. */
  function complain(kind: string, message: string): void {
    if (reported !== kind) report(`tenants: ${message}`);
    reported = kind;
  }

  async function ask(signal: AbortSignal): Promise<readonly unknown[]> {
    // A reload can make a source per tenant.
    if (!option) throw new Error(adviseTenants(observer));
    const given: unknown = typeof option === "function" ? await option({ signal }) : option;
    if (Array.isArray(given)) return given;
    throw new Error("it must return an array");
  }

  return async () => {
    try {
      const given = await withDeadline(observer.timeoutMs, ({ signal }) => ask(signal));
      const valid = given.flatMap((one) => toTenant(one) ?? []);
      const invalid = given.length - valid.length;
      if (invalid > 0 && valid.length === 0) throw new Error(`it holds no tenant; ${GIVE_IDS}`);
      observer.listTenants(valid);
      tenants = new Set(valid);
      if (invalid === 0) reported = null;
      else complain("invalid", `${invalid} of them cannot be watched; ${GIVE_IDS}`);
      return tenants;
    } catch (error) {
      complain("failed", `the list failed, so the last one is used: ${describeError(error)}`);
      const troubled = [...states.values()].filter((state) => !isQuiet(state));
      return new Set([...tenants, ...troubled.flatMap(({ tenant }) => tenant ?? [])]);
    }
  };
}
