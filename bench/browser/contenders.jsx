import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { formatDistanceStrict } from "date-fns/formatDistanceStrict";
import { useEffect, useState } from "react";
import ReactTimeago from "react-timeago";
import TimeagoReact from "timeago-react";
import { FreshnessBadge, FreshnessProvider } from "../../dist/react/index.js";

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

const labels = (draw) => (snapshot) => snapshot.sources.map(draw);

/** Each draws one badge or label for every source. */
export const contenders = {
  ours: (snapshot, endpoint) => (
    <FreshnessProvider snapshot={snapshot} endpoint={endpoint}>
      {snapshot.sources.map(({ id }) => (
        <FreshnessBadge key={id} sources={id} />
      ))}
    </FreshnessProvider>
  ),
  "ours, standalone": labels(({ id, asOf }) => <FreshnessBadge key={id} asOf={asOf} sla="2h" />),
  "`useQuery` and `setInterval`": (snapshot) => (
    <QueryClientProvider client={new QueryClient()}>
      {snapshot.sources.map(({ id }, at) => (
        <HandMadeBadge key={id} snapshot={snapshot} at={at} />
      ))}
    </QueryClientProvider>
  ),
  "react-timeago": labels(({ id, asOf }) => <ReactTimeago key={id} date={asOf} />),
  "timeago-react": labels(({ id, asOf }) => <TimeagoReact key={id} datetime={asOf} />),
  "relative-time-element": labels(({ id, asOf }) => <relative-time key={id} datetime={asOf} />),
};
