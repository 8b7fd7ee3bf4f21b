import { useLayoutEffect, useRef, useState, type ReactElement } from "react";
import { createView, describe, sortWorstFirst, type Frame, type View } from "./view.js";

interface DetailsProps {
  view: View;
  frame: Frame;
  anchor: HTMLButtonElement;
  setAnchor: (anchor: null) => void;
}

export function ReloadButton({ say }: Pick<Frame, "say">): ReactElement {
  return (
    <button type="button" className="fk-action" onClick={() => location.reload()}>
      {say("reload")}
    </button>
  );
}

// Not in JSX, where React 18 and 19 spell these attributes differently.
function showPopover(
  popover: HTMLElement,
  anchor: HTMLButtonElement,
  setAnchor: (anchor: null) => void,
) {
  popover.popover = "auto";
  popover.ontoggle = (event) => event.newState === "closed" && setAnchor(null);
  anchor.popoverTargetElement = popover;
  // jsdom has no popovers.
  popover.showPopover?.({ source: anchor });
  popover.focus();
}

/**
 * A native popover, so no card can clip it and the browser handles Escape and outside clicks.
 * It is made of spans because a badge may sit in a paragraph; the breaks serve unstyled pages.
 */
export function Details({ view, frame, anchor, setAnchor }: DetailsProps): ReactElement {
  const { say, exactTime } = frame;
  const ref = useRef<HTMLSpanElement>(null);
  const [isChecking, setChecking] = useState(false);

  useLayoutEffect(() => showPopover(ref.current!, anchor, setAnchor), [anchor, setAnchor]);

  return (
    // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role
    <span ref={ref} className="fk-details" role="dialog" aria-label={say("details")} tabIndex={-1}>
      {sortWorstFirst(view.judged).map((judged) => {
        const { source } = judged;
        const own = createView([judged], frame, frame.nowMs);
        const times = {
          asOf: source.asOfDay ?? source.asOf,
          lastLoadedAt: source.lastLoadedAt,
          measuredAt: source.measuredAt,
          dueAt: source.dueAt ?? source.warnAt,
        };
        const fact = (name: keyof typeof times | "owner", value: string | null) =>
          value && (
            <span key={name} className="fk-fact">
              <span>{say(name)}</span> <bdi>{name === "owner" ? value : exactTime(value)}</bdi>
              <br />
            </span>
          );
        return (
          <span key={source.id} className="fk-source" data-status={own.state}>
            <strong>{source.label}</strong>{" "}
            <span className="fk-verdict">{describe(own, frame)}</span>
            <br />
            {source.problem && (
              <span className="fk-problem">
                {frame.explain(source.problem)}
                <br />
              </span>
            )}
            {Object.entries(times).map(([name, iso]) => fact(name as keyof typeof times, iso))}
            {fact("owner", source.owner)}
          </span>
        );
      })}
      <span className="fk-actions">
        {view.isBehind && <ReloadButton say={say} />}
        {frame.canRefresh && (
          <button
            type="button"
            className="fk-action"
            aria-busy={isChecking}
            onClick={async () => {
              setChecking(true);
              await frame.refresh();
              setChecking(false);
            }}
          >
            {say("refresh")}
          </button>
        )}
      </span>
    </span>
  );
}
