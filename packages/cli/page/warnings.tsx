import type { ReactElement, ReactNode } from "react";
import { lengthInWords, useNowMs, useWords } from "../../react/shared.js";
import { counted } from "../wording.js";
import type { ScreenProps } from "./data.js";
import { OLD_LINK } from "./sign-in.js";
import { refusedTokens } from "./token.js";

interface CalloutProps {
  status: string;
  title: string;
  role?: "alert";
  children?: ReactNode;
}

/** Looks like the banner of a dashboard. */
export function Callout({ status, title, role, children }: CalloutProps): ReactElement {
  return (
    <div className="fk-banner" data-status={status} role={role}>
      <div className="fk-summary">
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

/** What is wrong with the page or the monitor itself, on every screen. */
export function Warnings({
  overview,
  isDown,
}: Pick<ScreenProps, "overview" | "isDown">): ReactElement {
  const words = useWords();
  const nowMs = useNowMs();
  const { snapshot, failingDeliveries } = overview;
  return (
    <>
      {isDown && (
        <Callout status="unknown" title="The server cannot be reached" role="alert">
          <p>
            This page last heard from it at {words.clockTime(snapshot.now, nowMs)}, and keeps
            trying. Filters and links wait until it is back.
          </p>
        </Callout>
      )}
      {refusedTokens.has("link") && (
        <Callout status="notice" title={OLD_LINK}>
          <p>You are still signed in with the one that this browser had.</p>
        </Callout>
      )}
      {failingDeliveries.length > 0 && (
        <Callout status="stale" title="Alerts are not being delivered">
          {failingDeliveries.map(({ notifier, waiting, oldestWaitingMs, lastError }) => (
            <p key={notifier}>
              <code>{notifier}</code> {lastError}
              {waiting > 0 && ` · ${counted(waiting, "alert")} waiting`}
              {oldestWaitingMs !== null && ` for up to ${lengthInWords(oldestWaitingMs, words)}`}
            </p>
          ))}
          <p>
            To try each notifier, run <code>freshness-kit test-alert</code>.
          </p>
        </Callout>
      )}
    </>
  );
}
