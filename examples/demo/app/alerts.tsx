import { useQuery } from "@tanstack/react-query";
import type { HeldAlert } from "freshness-kit/monitor";
import type { AlertLog } from "../server/freshness";
import { api } from "./api";
import { toWorkspace, WORKSPACES, type Workspace } from "./shop";

const NEWS: Record<HeldAlert["kind"], string> = {
  opened: "is not fresh",
  escalated: "has got worse",
  resolved: "is fresh again",
};

const REASONS: Record<HeldAlert["reason"], string> = {
  confirming: "it may not last",
  grouping: "it goes with others, within 5 minutes",
  relapsing: "this source keeps relapsing",
  upstream: "its cause has an alert of its own",
  muted: "a notice mutes it",
};

const timeOf = (iso: string) => `${iso.slice(11, 19)} UTC`;

function Held({ source, tenant, kind, reason, until }: HeldAlert) {
  const workspace = toWorkspace(tenant);
  return (
    <li data-held>
      <strong>
        {source.label} {workspace && `for ${WORKSPACES[workspace]}`} {NEWS[kind]}
      </strong>
      Held{until && ` until ${timeOf(until)}`}: {REASONS[reason]}
    </li>
  );
}

export function Alerts({ workspace, initial }: { workspace: Workspace; initial?: AlertLog }) {
  const { data: { sent, held } = { sent: [], held: [] } } = useQuery({
    queryKey: ["alerts"],
    queryFn: () => api<AlertLog>(workspace, "alerts"),
    initialData: initial,
    refetchInterval: 2000,
  });
  return (
    <aside aria-label="Alerts">
      <h2>Alerts to owners, for all workspaces</h2>
      {held.length > 0 && <h3>Not sent yet</h3>}
      <ul>
        {held.map((one) => (
          <Held key={`${one.source.id} ${one.tenant}`} {...one} />
        ))}
      </ul>
      <h3>Sent</h3>
      {sent.length === 0 && <p>None yet. The monitor sends one when a source is late.</p>}
      <ol>
        {sent.map(({ id, at, source, title, owner, text }) => (
          <li key={id} data-status={source.status}>
            <details>
              <summary>
                <strong>{title}</strong>
                To {owner} at {timeOf(at)}
              </summary>
              {text}
            </details>
          </li>
        ))}
      </ol>
    </aside>
  );
}
