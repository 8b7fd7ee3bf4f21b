import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { FreshnessBadge, useFreshness } from "freshness-kit";
import type { ReactNode } from "react";
import type { Action, SimulationState } from "../simulation/controls";
import type { Feed } from "../simulation/pipelines";
import { api } from "./api";
import { WORKSPACES, type Workspace } from "./shop";

interface ControlsProps {
  workspace: Workspace;
  initial?: SimulationState;
}

export function Controls({ workspace, initial }: ControlsProps) {
  const queryClient = useQueryClient();
  const { sources, refresh } = useFreshness("orders");
  const { data } = useQuery({
    queryKey: ["simulation", workspace],
    queryFn: () => api<SimulationState>(workspace, "simulation"),
    initialData: initial,
    // Another window may press the buttons too.
    refetchInterval: 2000,
  });
  const { mutate, error } = useMutation({
    mutationFn: (action: Action) => api(workspace, "simulation", { action }),
    // By default a press made offline would wait, and fire whenever the network is back.
    networkMode: "always",
    onSuccess: () =>
      Promise.all([queryClient.invalidateQueries({ queryKey: ["simulation"] }), refresh()]),
  });

  const isDatabaseUp = data?.isDatabaseUp ?? true;
  const button = (text: string, action: Action, isEnabled = isDatabaseUp) => (
    <button disabled={!isEnabled} onClick={() => mutate(action)}>
      {text}
    </button>
  );
  const toggle = (feed: Feed, name = "") =>
    data?.stopped.includes(feed)
      ? button(`Resume ${name}`, `resume ${feed}`)
      : button(`Stop ${name}`, `stop ${feed}`);

  return (
    <section className="controls">
      <p className="brand">freshness-kit demo</p>
      <h2>Break {WORKSPACES[workspace]}’s pipelines</h2>
      <p>The pipelines write real rows to Postgres. The page knows only what it reads there.</p>
      <Group title="Order stream" source="orders">
        {toggle("orders")}
        {button("Age 1 h", "age orders")}
        {toggle("europe", "Europe")}
        {sources[0]?.notice
          ? button("End notice", "end notice")
          : button("Post notice", "post notice")}
      </Group>
      <Group title="Best sellers" source="best_sellers">
        <p>A mart, rebuilt from the order stream.</p>
      </Group>
      <Group title="Warehouse stock" source="inventory">
        {toggle("inventory")}
        {button("Age 1 h", "age inventory")}
        {button("Load 3 rows", "load 3 rows")}
        {button("Empty", "empty inventory")}
      </Group>
      <Group title="Daily ledger" source="finance">
        {toggle("finance")}
        {button("Age 24 h", "age finance")}
      </Group>
      <Group title="Database">
        {isDatabaseUp
          ? button("Take it away", "take database away")
          : button("Bring it back", "bring database back", true)}
        {button("Start over", "start over", true)}
      </Group>
      {error && <p role="alert">That did not work: {error.message}</p>}
    </section>
  );
}

interface GroupProps {
  title: string;
  source?: string;
  children: ReactNode;
}

function Group({ title, source, children }: GroupProps) {
  return (
    <fieldset>
      <legend>{title}</legend>
      {source && <FreshnessBadge sources={source} compact />}
      <div className="buttons">{children}</div>
    </fieldset>
  );
}
