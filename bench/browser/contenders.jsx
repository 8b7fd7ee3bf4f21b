import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { formatDistanceStrict } from "date-fns/formatDistanceStrict";
import { useEffect, useState } from "react";
import ReactTimeago from "react-timeago";
import TimeagoReact from "timeago-react";
import {
  FreshnessBadge,
  FreshnessProvider,
  FreshnessTable,
  FreshnessTile,
} from "../../dist/react/index.js";

/** What a team would write by hand. It shares one query, which is the most it could do. */
function HandMadeBadge({ snapshot, at }) {
  const { data } = useQuery({
    queryKey: ["freshness"],
    queryFn: () => new Promise(() => {}),
    initialData: snapshot,
    staleTime: Infinity,
  });
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 15_000);
    return () => clearInterval(timer);
  }, []);
  const { asOf, warnAt } = data.sources[at];
  return (
    <span data-status={now > Date.parse(warnAt) ? "warning" : "fresh"}>
      Updated {formatDistanceStrict(asOf, now, { addSuffix: true })}
    </span>
  );
}

/** Draws `count` things, going round the snapshot's sources. */
const each =
  (draw) =>
  ({ sources }, count) =>
    Array.from({ length: count }, (_, key) => draw(sources[key % sources.length], key));

const provided = (draw) => (snapshot, count, endpoint) => (
  <FreshnessProvider snapshot={snapshot} endpoint={endpoint}>
    {each(draw)(snapshot, count)}
  </FreshnessProvider>
);

export const contenders = {
  ours: provided(({ id }, key) => <FreshnessBadge key={key} sources={id} />),
  "ours, alone": each(({ asOf }, key) => <FreshnessBadge key={key} asOf={asOf} sla="2h" />),
  tile: provided(({ id }, key) => (
    <FreshnessTile key={key} sources={id}>
      A chart
    </FreshnessTile>
  )),
  table: provided((_, key) => <FreshnessTable key={key} />),
  "the hand-made badge": (snapshot, count) => (
    <QueryClientProvider client={new QueryClient()}>
      {each((_, key) => (
        <HandMadeBadge key={key} snapshot={snapshot} at={key % snapshot.sources.length} />
      ))(snapshot, count)}
    </QueryClientProvider>
  ),
  "react-timeago": each(({ asOf }, key) => <ReactTimeago key={key} date={asOf} />),
  "timeago-react": each(({ asOf }, key) => <TimeagoReact key={key} datetime={asOf} />),
  "relative-time-element": each(({ asOf }, key) => <relative-time key={key} datetime={asOf} />),
};
