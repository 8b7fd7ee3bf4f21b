import type { ReactElement } from "react";
import { action, reloadPage } from "./action.js";
import type { Store } from "./store.js";
import { createView, describe, type View } from "./view.js";
import { exactTime, say } from "./wording.js";

/**
 * A native popover, so no card can clip it and the browser handles Escape and outside clicks.
 * It is made of spans because a badge may sit in a paragraph; the breaks serve unstyled pages.
 */
export function details(
  store: Store,
  view: View,
  anchor: HTMLButtonElement,
  setAnchor: (anchor: null) => void,
): ReactElement {
  // Not in JSX, where React 18 and 19 spell these attributes differently.
  function show(popover: HTMLElement | null) {
    if (!popover || popover.popover) return;
    popover.popover = "auto";
    popover.ontoggle = (event) => event.newState === "closed" && setAnchor(null);
    anchor.popoverTargetElement = popover;
    // jsdom has no popovers.
    popover.showPopover?.({ source: anchor });
    popover.focus();
  }

  return (
    <span
      ref={show}
      className="fk-details"
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role
      role="dialog"
      aria-label={say(store, "details")}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
      tabIndex={0}
    >
      {view.ranked.map((judged) => {
        const { source } = judged;
        const own = createView(store, [judged]);
        const fact = (
          name: "asOf" | "lastLoadedAt" | "measuredAt" | "dueAt" | "owner",
          value = source[name],
        ) =>
          value && (
            <span>
              <span>{say(store, name)}</span> {name === "owner" ? value : exactTime(store, value)}
              <br />
            </span>
          );
        return (
          <span key={source.id} className="fk-source" data-status={own.state}>
            <strong>{source.label}</strong> <b>{describe(store, own)}</b>
            <br />
            {source.problem && (
              <em>
                {say(store, source.problem.reason, source.problem.meaning)}
                <br />
              </em>
            )}
            {fact("asOf", source.asOfDay ?? source.asOf)}
            {fact("lastLoadedAt")}
            {fact("measuredAt")}
            {fact("dueAt", source.dueAt ?? source.warnAt)}
            {fact("owner")}
          </span>
        );
      })}
      <span className="fk-actions">
        {view.isBehind && action(store, "reload", reloadPage)}
        {store.refetch && action(store, "refresh", view.refresh)}
      </span>
    </span>
  );
}
