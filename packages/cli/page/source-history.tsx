import { useEffect, useState, type ReactElement } from "react";
import type { SourceFreshness } from "../../core/shared.js";
import { AgePlot } from "./age-plot.js";
import { originalId, type Plot } from "./data.js";
import { getJson } from "./token.js";

const RANGES = ["1h", "24h", "7d", "30d", "90d"];
const REFRESH_MS = 30_000;

interface SourceHistoryProps {
  source: SourceFreshness;
  dashboard: string | undefined;
}

export function SourceHistory({ source, dashboard }: SourceHistoryProps): ReactElement {
  const [range, setRange] = useState("24h");
  const [loaded, setLoaded] = useState<{ path: string; plot: Plot | null }>();
  const query = new URLSearchParams({
    source: originalId(source.id),
    range,
    ...(dashboard && { dashboard }),
  });
  const path = `plot.json?${query}`;

  useEffect(() => {
    const controller = new AbortController();
    const load = () =>
      getJson<Plot>(path, controller.signal).then(
        (plot) => setLoaded({ path, plot }),
        () => controller.signal.aborted || setLoaded({ path, plot: null }),
      );
    void load();
    const timer = setInterval(() => document.hidden || void load(), REFRESH_MS);
    return () => {
      controller.abort();
      clearInterval(timer);
    };
  }, [path]);

  const plot = loaded?.path === path ? loaded.plot : undefined;
  return (
    <section className="card" id="history">
      <div className="toolbar">
        <h2>
          {source.label} <span className="muted">age over time</span>
        </h2>
        <div className="choices">
          {RANGES.map((one) => (
            <button key={one} aria-pressed={one === range} onClick={() => setRange(one)}>
              {one}
            </button>
          ))}
        </div>
      </div>
      <div className="plot-frame">
        {plot && <AgePlot plot={plot} />}
        {plot === null && <p className="empty">No history: the store is missing or down.</p>}
      </div>
    </section>
  );
}
