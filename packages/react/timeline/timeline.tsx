"use client";

import { forwardRef, useMemo, useState, type HTMLAttributes } from "react";
import type { Client } from "../../client/index.js";
import {
  adviseDuration,
  DAY_MS,
  parseDuration,
  type Duration,
  type SourceId,
} from "../../core/shared.js";
import { useMistake } from "../use-mistake.js";
import { useClient, usePage, useSummary, useWords } from "../use-page.js";
import { isHistory, lapsesOf, segmentsOf, type SourceHistory } from "./history.js";
import { IncidentItem } from "./incident.js";
import { TIMELINE_ENGLISH } from "./messages.js";
import { Plot } from "./plot.js";
import { RangeChoice, RANGES } from "./range-choice.js";
import { useHistory, type LoadHistory } from "./use-history.js";

export interface FreshnessTimelineProps extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  /** The id of one of the provider's sources. */
  source: SourceId;
  /** How far back the chart goes, where you keep that, such as in the address. */
  range?: Duration;
  /**
   * The range to start with, where the timeline keeps it itself.
   *
   * @default "24h"
   */
  defaultRange?: Duration;
  /**
   * The ranges that a reader can choose from. An empty list hides the buttons.
   *
   * @default ["1h", "24h", "7d", "30d", "90d"]
   */
  ranges?: readonly Duration[];
  /** Called when the reader chooses a range. */
  onRangeChange?: (range: Duration) => void;
  /**
   * An answer of the history route, to draw on the server. It stands for the first range, until
   * the timeline has loaded a newer one.
   */
  history?: SourceHistory;
  /** Gives a history, in place of the history route under the provider's `endpoint`. */
  loadHistory?: LoadHistory;
}

/** The rest fold away, so that a source that is late every day does not fill the page. */
const LISTED = 5;

function loaderOf({ endpoint, fetchJson }: Client): LoadHistory | undefined {
  if (!endpoint) return undefined;
  const [path = "", search] = endpoint.split("?");
  return ({ source, from, signal }) => {
    const query = new URLSearchParams(search);
    query.set("from", from);
    const route = `v1/datasets/${encodeURIComponent(source)}/history?${query}`;
    return fetchJson(`${path.replace(/\/$/, "")}/${route}`, signal);
  };
}

function Drawn({ history, label }: { history: SourceHistory; label: string }) {
  const say = useWords().sayFrom(TIMELINE_ENGLISH);
  const segments = useMemo(() => segmentsOf(history), [history]);
  const lapses = useMemo(() => lapsesOf(history, segments), [history, segments]);
  const notListed = history.incidentCount - history.incidents.length;
  const items = lapses.map((lapse) => <IncidentItem key={lapse.since} incident={lapse} />);
  return (
    <>
      <Plot history={history} segments={segments} label={label} />
      {items.length === 0 ? (
        <p>{say("timelineNoIncidents")}</p>
      ) : (
        <ul className="fk-incidents" aria-label={say("timelineIncidents")}>
          {items.slice(0, LISTED)}
        </ul>
      )}
      {items.length > LISTED && (
        <details>
          <summary>{say("timelineShowAll", items.length)}</summary>
          <ul className="fk-incidents">{items.slice(LISTED)}</ul>
        </details>
      )}
      {notListed > 0 && <p>{say("timelineNotListed", notListed)}</p>}
    </>
  );
}

/**
 * Plots one source's age against its limits, and says when it was not fresh and for how long. The
 * server needs a store.
 *
 * ```tsx
 * <FreshnessTimeline source="orders" defaultRange="7d" />
 * ```
 */
export const FreshnessTimeline = /* @__PURE__ */ forwardRef<HTMLDivElement, FreshnessTimelineProps>(
  function FreshnessTimeline(props, ref) {
    const { range: asked, defaultRange = "24h", ranges = RANGES, onRangeChange, ...others } = props;
    const { source, history: given, loadHistory, className, ...rest } = others;
    const client = useClient();
    const say = useWords().sayFrom(TIMELINE_ENGLISH);
    const tenant = usePage(client, (page) => page.tenant);
    const label = useSummary(source).sources[0]?.label ?? source;

    const [chosen, setChosen] = useState<Duration>();
    const range = asked ?? chosen ?? defaultRange;
    const rangeMs = parseDuration(range) || DAY_MS;
    const choices = [ranges].flat();
    const unreadable = [range, ...choices].find((one) => !parseDuration(one));
    useMistake(
      unreadable === undefined
        ? null
        : `range: cannot use "${unreadable}"; ${adviseDuration(String(unreadable))}`,
    );

    const load = loadHistory ?? loaderOf(client);
    useMistake(
      load || isHistory(given)
        ? null
        : "<FreshnessTimeline> has no history; give the provider an endpoint, or pass history or loadHistory",
    );
    const key = JSON.stringify([client.audience, tenant, source, rangeMs]);
    const loaded = useHistory(source, rangeMs, key, load);
    // The prop may be left over from another range, account or tenant, unless it changed with them.
    const [first, setFirst] = useState({ key, history: given });
    if (JSON.stringify(first.history) !== JSON.stringify(given)) setFirst({ key, history: given });
    const standIn = first.key === key && isHistory(given) ? given : undefined;
    const found = loaded.kind === "history" ? loaded.history : standIn;
    // A cookie can change without the page's knowing, and the answer is then another tenant's.
    const isOurs = found?.source === source && (found.tenant ?? undefined) === tenant;
    const isWaiting = load && loaded.kind === "loading";

    function choose(next: Duration) {
      setChosen(next);
      onRangeChange?.(next);
    }

    return (
      <div ref={ref} className={className ? `fk-timeline ${className}` : "fk-timeline"} {...rest}>
        {choices.length > 0 && (load || onRangeChange) && (
          <RangeChoice
            range={range}
            ranges={choices.filter((one) => parseDuration(one))}
            onChange={choose}
          />
        )}
        {found && isOurs ? (
          <Drawn history={found} label={label} />
        ) : (
          <p className="fk-empty">{say(isWaiting ? "timelineLoading" : "timelineFailed")}</p>
        )}
      </div>
    );
  },
);
