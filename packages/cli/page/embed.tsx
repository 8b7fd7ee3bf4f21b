import { useCallback, useState, type ReactElement } from "react";
import type { FreshnessSnapshot } from "../../core/shared.js";
import { FreshnessBadge, FreshnessProvider, StaleBanner } from "../../react/index.js";
import type { EmbedData } from "./data.js";
import { getJsonWith, TokenRefused } from "./token.js";
import type { PollRequest } from "./use-overview.js";
import { Callout } from "./warnings.js";

/** The frame that a BI tool shows. */
export function Embed({ name, snapshot, timeZone, token, pollQuery }: EmbedData): ReactElement {
  const [isRefused, setIsRefused] = useState(false);
  const poll = useCallback(
    async ({ signal, check }: PollRequest) => {
      try {
        const query = check ? `${pollQuery}&check=true` : pollQuery;
        return await getJsonWith<FreshnessSnapshot>(token, `../../api/freshness?${query}`, signal);
      } catch (error) {
        if (error instanceof TokenRefused) setIsRefused(true);
        throw error;
      }
    },
    [token, pollQuery],
  );
  if (isRefused) {
    return (
      <main>
        <h1>{name}</h1>
        <Callout status="unknown" title="Data freshness cannot be shown" role="alert">
          <p>This frame’s token was refused; copy its snippet from the status page again.</p>
        </Callout>
      </main>
    );
  }
  return (
    <FreshnessProvider
      snapshot={snapshot}
      fetcher={poll}
      timeZone={timeZone}
      // The frame shows no data of its own, so it is never behind.
      onNewData={() => true}
    >
      <main>
        <h1>{name}</h1>
        <FreshnessBadge />
        <StaleBanner />
      </main>
    </FreshnessProvider>
  );
}
