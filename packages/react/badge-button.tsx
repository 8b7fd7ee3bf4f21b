"use client";

import {
  useState,
  type ButtonHTMLAttributes,
  type MouseEvent,
  type ReactElement,
  type ReactNode,
  type Ref,
} from "react";
import type { Client, Page, Summary } from "../client/index.js";
import { Details } from "./details.js";
import { toFreshnessSummary, type FreshnessSummary } from "./use-freshness.js";
import { usePage } from "./use-page.js";

export interface BadgeLook extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "children"> {
  /**
   * Leaves out "Updated", for table cells and card corners.
   *
   * @default false
   */
  compact?: boolean;
  /**
   * Writes the exact time in place of the age, as printing does by itself.
   *
   * @default false
   */
  exact?: boolean;
  /** Draws the inside of the badge in place of its text. */
  children?: (freshness: FreshnessSummary) => ReactNode;
}

interface SummaryProps {
  client: Client;
  summarize: (page: Page) => Summary;
}

interface CustomProps extends SummaryProps {
  draw: (freshness: FreshnessSummary) => ReactNode;
}

/** Calls a render prop, and keeps it current. */
export function Custom({ client, summarize, draw }: CustomProps): ReactElement {
  return <>{draw(toFreshnessSummary(usePage(client, summarize), client))}</>;
}

interface BadgeButtonProps extends SummaryProps {
  look: BadgeLook;
  buttonRef?: Ref<HTMLButtonElement>;
}

/** The button of every kind of badge. It is drawn again only when its words change. */
export function BadgeButton({
  client,
  summarize,
  look,
  buttonRef,
}: BadgeButtonProps): ReactElement {
  const { compact, exact, children, className, onClick, ...rest } = look;
  const label = usePage(client, (page) => summarize(page).label);
  const [anchor, setAnchor] = useState<HTMLButtonElement | null>(null);
  const isCustom = typeof children === "function";

  function toggle(event: MouseEvent<HTMLButtonElement>) {
    onClick?.(event);
    if (!event.defaultPrevented) setAnchor(anchor ? null : event.currentTarget);
    // Or the browser would toggle the popover a second time.
    event.preventDefault();
  }

  return (
    <>
      <button
        // The server's Intl data can differ from the browser's.
        suppressHydrationWarning
        ref={buttonRef}
        type="button"
        className={className ? `fk-badge ${className}` : "fk-badge"}
        data-status={label.state}
        data-exact={isCustom ? undefined : label.exactText}
        aria-expanded={Boolean(anchor)}
        onClick={toggle}
        {...rest}
      >
        {isCustom ? (
          <Custom client={client} summarize={summarize} draw={children} />
        ) : (
          label[exact ? "exactText" : compact ? "compactText" : "text"]
        )}
      </button>
      {anchor && (
        <Details client={client} summarize={summarize} anchor={anchor} setAnchor={setAnchor} />
      )}
    </>
  );
}
