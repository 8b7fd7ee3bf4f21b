import { useState, type ReactElement, type ReactNode } from "react";
import { shortDuration } from "../short-duration.js";
import type { Overview } from "./data.js";
import { formatTime, STATUS_WORDS } from "./format.js";

const STEP = 10;

interface IncidentsProps {
  incidents: Overview["incidents"];
  nowMs: number;
  nameOf: (source: string) => ReactNode;
}

export function Incidents({ incidents, nowMs, nameOf }: IncidentsProps): ReactElement {
  const [shown, setShown] = useState(STEP);
  if (!incidents)
    return <p className="empty">Incidents are not known: the store is missing or down.</p>;
  if (incidents.length === 0) return <p className="empty">No incidents in the last 30 days.</p>;
  return (
    <>
      <table>
        <thead>
          <tr>
            <th>Source</th>
            <th>At its worst</th>
            <th className="wide">Began</th>
            <th>Length</th>
          </tr>
        </thead>
        <tbody>
          {incidents.slice(0, shown).map(({ source, status, since, endedAt }) => (
            <tr key={`${source},${since}`}>
              <td>{nameOf(source)}</td>
              <td>
                <i className="dot" data-status={status} /> {STATUS_WORDS[status]}
              </td>
              <td className="wide">{formatTime(since)}</td>
              <td>
                {shortDuration(
                  Math.max(1000, (endedAt ? Date.parse(endedAt) : nowMs) - Date.parse(since)),
                )}
                {endedAt === null && <strong className="open">Open</strong>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {incidents.length > shown && (
        <button className="more" onClick={() => setShown(shown * 3)}>
          Show more
        </button>
      )}
    </>
  );
}
