"use client";

import {
  cloneElement,
  createContext,
  isValidElement,
  useState,
  type ButtonHTMLAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactElement,
  type ReactNode,
  type Ref,
} from "react";
import type { Feed, Moment, Page, Summary } from "../client/index.js";
import { Details } from "./details.js";
import { toFreshnessSummary, type FreshnessSummary } from "./use-freshness.js";
import { Mistake } from "./use-mistake.js";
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
  /**
   * Makes your own element the badge, in place of ours. It opens the details, has `data-status`,
   * and is given the badge's text unless it has children.
   *
   * @default false
   */
  asChild?: boolean;
  /** Draws the inside of the badge in place of its text. With `asChild`, gives the element. */
  children?: ReactElement | ((freshness: FreshnessSummary) => ReactNode);
}

/** What the tile around a badge speaks of. */
export const TileContext = /* @__PURE__ */ createContext<((page: Page) => Summary) | null>(null);

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement>;

interface BadgeButtonProps<Fed extends Moment> {
  feed: Feed<Fed>;
  /** Picks what the badge speaks of. */
  summarize: (page: Fed) => Summary;
  look: BadgeLook;
  buttonRef?: Ref<HTMLButtonElement>;
}

/** The button of every kind of badge. Without a render prop, it is drawn only when its words change. */
export function BadgeButton<Fed extends Moment>({
  feed,
  summarize,
  look,
  buttonRef,
}: BadgeButtonProps<Fed>): ReactElement {
  const { compact, exact, asChild, children, ...rest } = look;
  const isRenderProp = typeof children === "function";
  // One subscription for each badge, since that is most of what it costs to mount.
  const shown = usePage(feed, (page) => (isRenderProp ? summarize(page) : summarize(page).label));
  const label = "label" in shown ? shown.label : shown;
  const drawn = isRenderProp ? children(toFreshnessSummary(shown as Summary, feed)) : children;
  const [anchor, setAnchor] = useState<HTMLButtonElement | null>(null);
  const child = asChild && isValidElement<ButtonProps>(drawn) ? drawn : null;
  const own = child?.props ?? {};
  const text = label[exact ? "exactText" : compact ? "compactText" : "text"];

  const props = {
    // The server's clock and Intl data can differ from the browser's.
    suppressHydrationWarning: true,
    type: "button" as const,
    "data-status": label.state,
    "aria-expanded": Boolean(anchor),
    ...(buttonRef && { ref: buttonRef }),
    ...rest,
    className: [child ? own.className : "fk-badge", rest.className].filter(Boolean).join(" "),
    onClick(event: MouseEvent<HTMLButtonElement>) {
      own.onClick?.(event);
      rest.onClick?.(event);
      if (!event.defaultPrevented) setAnchor(anchor ? null : event.currentTarget);
      // A link or a label around the badge must not act.
      event.preventDefault();
    },
  };

  // Most design systems' badges are spans, which the keyboard does not click.
  function onKeyDown(event: KeyboardEvent<HTMLButtonElement>) {
    own.onKeyDown?.(event);
    rest.onKeyDown?.(event);
    if (event.defaultPrevented || ![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    event.currentTarget.click();
  }

  return (
    <>
      {child ? (
        cloneElement(
          child,
          { role: "button", tabIndex: 0, ...props, onKeyDown },
          own.children ?? (
            <span className="fk-age" data-exact={label.exactText} suppressHydrationWarning>
              {text}
            </span>
          ),
        )
      ) : (
        <button data-exact={children ? undefined : label.exactText} {...props}>
          {children ? drawn : text}
        </button>
      )}
      {asChild && !child && <Mistake text="asChild: needs one element, such as <Badge />" />}
      {anchor && (
        <Details feed={feed} summarize={summarize} anchor={anchor} setAnchor={setAnchor} />
      )}
    </>
  );
}
