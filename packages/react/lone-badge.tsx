"use client";

import { useContext, useEffect, useMemo, type ReactElement, type Ref } from "react";
import { createClient, createLoneSource, readSettings, type Client } from "../client/index.js";
import type { PlainSla } from "../core/shared.js";
import { BadgeButton, type BadgeLook } from "./badge-button.js";
import { TOOLS } from "./tools.js";
import { useMistake } from "./use-mistake.js";
import { ClientContext, usePage } from "./use-page.js";

/** The timer and the words of all badges that have no provider. */
const LONE_CLIENT: Client = /* @__PURE__ */ createClient(/* @__PURE__ */ readSettings({}), TOOLS);

interface LoneBadgeProps {
  /** Only to say that it cannot be used. */
  sources: unknown;
  asOf: unknown;
  sla: PlainSla;
  look: BadgeLook;
  buttonRef: Ref<HTMLButtonElement>;
}

/** A badge that was given its own time and limit. */
export function LoneBadge({ sources, asOf, sla, look, buttonRef }: LoneBadgeProps): ReactElement {
  const client = useContext(ClientContext) ?? LONE_CLIENT;
  const { reading, mistake, summarize } = useMemo(() => createLoneSource(asOf, sla), [asOf, sla]);
  useMistake(sources ? "sources: cannot go with asOf or sla; remove either" : mistake);
  useEffect(() => client.addDeadlines(reading), [client, reading]);

  // Its HTML was drawn at another moment. React leaves what differs at hydration as it is, so a
  // new key replaces the element straight afterwards.
  const isHydrated = usePage(client, (page) => page !== client.serverPage);
  return (
    <BadgeButton
      key={String(isHydrated)}
      client={client}
      summarize={(page) => summarize(page.words, client.nowMs())}
      look={
        isHydrated || typeof look.children !== "function"
          ? look
          : { ...look, asChild: false, children: undefined }
      }
      buttonRef={buttonRef}
    />
  );
}
