import {
  useSyncExternalStore,
  type AnchorHTMLAttributes,
  type MouseEvent,
  type ReactElement,
} from "react";

/** Parameters to set in the address. Null, and a value that is the default, take one out. */
export type AddressChange = Record<string, string | number | null>;

const DEFAULTS: AddressChange = {
  show: "all",
  tenantShow: "all",
  page: 1,
  tenantPage: 1,
  incidentPage: 1,
};

/** What belongs to one screen, and does not go along to another. The table's filters do. */
const OF_A_SCREEN: AddressChange = {
  source: null,
  tenant: null,
  range: null,
  incidentPage: null,
  tenantSearch: null,
  tenantShow: null,
  tenantPage: null,
};

function subscribe(listener: () => void): () => void {
  addEventListener("popstate", listener);
  return () => removeEventListener("popstate", listener);
}

/** The address's query string, which holds all of the page's state. */
export function useSearch(): string {
  return useSyncExternalStore(subscribe, () => location.search);
}

export function hrefWith(change: AddressChange, search = location.search): string {
  const params = new URLSearchParams(search);
  for (const [name, value] of Object.entries(change)) {
    if (value === null || value === "" || value === DEFAULTS[name]) params.delete(name);
    else params.set(name, String(value));
  }
  return params.size > 0 ? `?${params}` : "./";
}

export const hrefOfList = (): string => hrefWith(OF_A_SCREEN);

export const hrefOfDashboard = (dashboard: string | null): string => hrefWith({ dashboard }, "");

export function hrefOfSource(source: string, more: AddressChange = {}): string {
  return hrefWith({ ...OF_A_SCREEN, source, ...more });
}

/** With `isTyped` it replaces the last address, so that Back does not undo a letter at a time. */
export function navigate(href: string, isTyped = false): void {
  history[isTyped ? "replaceState" : "pushState"](null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

type LinkProps = AnchorHTMLAttributes<HTMLAnchorElement> & { href: string };

/** A link to another address of this page, which is drawn without a reload. */
export function Link({ children, ...props }: LinkProps): ReactElement {
  function follow(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(props.href);
  }
  return (
    <a {...props} href={props.href} onClick={follow}>
      {children}
    </a>
  );
}
