import { useQuery } from "@tanstack/react-query";
import type { Alert } from "freshness-kit/monitor";
import { api } from "./api";
import type { Workspace } from "./shop";

export function Alerts({ workspace, initial }: { workspace: Workspace; initial?: Alert[] }) {
  const { data = [] } = useQuery({
    queryKey: ["alerts"],
    queryFn: () => api<Alert[]>(workspace, "alerts"),
    initialData: initial,
    refetchInterval: 2000,
  });
  return (
    <section className="alerts" aria-label="Alerts">
      <h2>Alerts to owners, for all workspaces</h2>
      {data.length === 0 && <p>None yet. The monitor sends one when a source is late.</p>}
      <ol>
        {data.map(({ id, at, source, title, owner, text }) => (
          <li key={id} data-status={source.status}>
            <details>
              <summary>
                <strong>{title}</strong>
                To {owner} at {at.slice(11, 19)} UTC
              </summary>
              {text}
            </details>
          </li>
        ))}
      </ol>
    </section>
  );
}
