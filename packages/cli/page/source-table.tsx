import { useState, type ReactElement } from "react";
import type { SourceFreshness, Status } from "../../core/shared.js";
import { FreshnessBadge } from "../../react/index.js";
import { shortDuration } from "../short-duration.js";
import { originalId } from "./data.js";
import { formatTime, STATUS_WORDS } from "./format.js";

const PAGE_SIZE = 25;

function describeLimit({ hasSla, asOf, dueAt, warnAt, businessLimitMs }: SourceFreshness): string {
  if (!hasSla) return "None";
  if (dueAt) return `Due ${formatTime(dueAt)}`;
  if (businessLimitMs) return `${shortDuration(businessLimitMs)} of business hours`;
  return asOf && warnAt ? shortDuration(Date.parse(warnAt) - Date.parse(asOf)) : "–";
}

interface SourceTableProps {
  /** Worst first. */
  sources: SourceFreshness[];
  chosen: string | undefined;
  linkTo: (source: string) => string;
}

export function SourceTable({ sources, chosen, linkTo }: SourceTableProps): ReactElement {
  const [search, setSearch] = useState("");
  const [only, setOnly] = useState<Status>();
  const [wantedPage, setPage] = useState(0);

  const has = (status: Status) => (source: SourceFreshness) =>
    source.hasSla && source.status === status;
  const needle = search.trim().toLowerCase();
  const found = sources.filter(({ id, label, owner }) =>
    `${originalId(id)} ${label} ${owner ?? ""}`.toLowerCase().includes(needle),
  );
  const listed = only ? found.filter(has(only)) : found;
  const lastPage = Math.max(0, Math.ceil(listed.length / PAGE_SIZE) - 1);
  const page = Math.min(wantedPage, lastPage);
  const rows = listed.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);

  return (
    <section className="card">
      <div className="toolbar">
        <h2>Sources</h2>
        <div className="choices">
          {(Object.keys(STATUS_WORDS) as Status[]).map((status) => (
            <button
              key={status}
              aria-pressed={only === status}
              onClick={() => {
                setOnly(only === status ? undefined : status);
                setPage(0);
              }}
            >
              <i className="dot" data-status={status} />{" "}
              {found.filter(has(status)).length.toLocaleString()}{" "}
              {STATUS_WORDS[status].toLowerCase()}
            </button>
          ))}
        </div>
        <input
          type="search"
          aria-label="Find a source or an owner"
          placeholder="Find a source or an owner"
          value={search}
          onChange={(event) => {
            setSearch(event.target.value);
            setPage(0);
          }}
        />
      </div>
      <table>
        <thead>
          <tr>
            <th>Source</th>
            <th>Status</th>
            <th className="wide">Newest record</th>
            <th className="wide">Limit</th>
            <th className="wide">Owner</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((source) => (
            <tr key={source.id} aria-current={source.id === chosen}>
              <td>
                <a
                  href={linkTo(originalId(source.id))}
                  onClick={() =>
                    document.getElementById("history")?.scrollIntoView({ block: "nearest" })
                  }
                >
                  {source.label}
                </a>
                {source.problem && <p className="muted">{source.problem.meaning}</p>}
              </td>
              <td>
                <FreshnessBadge sources={source.id} compact />
              </td>
              <td className="wide">
                {source.asOfDay ?? (source.asOf ? formatTime(source.asOf) : "–")}
              </td>
              <td className="wide">{describeLimit(source)}</td>
              <td className="wide">{source.owner ?? "–"}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="empty">No source matches.</p>}
      {lastPage > 0 && (
        <nav className="toolbar pages" aria-label="Pages of sources">
          <span className="muted">
            {(page * PAGE_SIZE + 1).toLocaleString()}–
            {(page * PAGE_SIZE + rows.length).toLocaleString()} of {listed.length.toLocaleString()}
          </span>
          <button disabled={page === 0} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          <button disabled={page === lastPage} onClick={() => setPage(page + 1)}>
            Next
          </button>
        </nav>
      )}
    </section>
  );
}
