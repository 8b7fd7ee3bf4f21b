import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useFreshness } from "freshness-kit";
import { createContext, use, type ReactNode } from "react";
import type { ChartName } from "../server/charts";
import type { Action, SimulationState } from "../simulation/controls";
import type { Feed } from "../simulation/pipelines";
import { api } from "./api";
import { LABELS, type Workspace } from "./shop";

interface Controlled extends SimulationState {
  workspace: Workspace;
  hasNotice: boolean;
  onChange: () => Promise<unknown>;
}

const SimulationContext = createContext<Controlled | null>(null);

interface SimulationProps {
  workspace: Workspace;
  initial?: SimulationState;
  children: ReactNode;
}

/** Knows which pipelines run, for the buttons inside it. */
export function Simulation({ workspace, initial, children }: SimulationProps) {
  const queryClient = useQueryClient();
  const { sources, refresh } = useFreshness("orders");
  const { data = { isDatabaseUp: true, stopped: [] } } = useQuery({
    queryKey: ["simulation", workspace],
    queryFn: () => api<SimulationState>(workspace, "simulation"),
    initialData: initial,
    // Another window may press the buttons too.
    refetchInterval: 2000,
  });
  const onChange = () =>
    Promise.all([queryClient.invalidateQueries({ queryKey: ["simulation"] }), refresh()]);
  const value = { ...data, workspace, hasNotice: Boolean(sources[0]?.notice), onChange };
  return <SimulationContext value={value}>{children}</SimulationContext>;
}

type Choice = [text: string, action: Action];

function Buttons(props: { name: string; choices: Choice[]; isDisabled?: boolean }) {
  const { workspace, onChange } = use(SimulationContext)!;
  const { mutate, error } = useMutation({
    mutationFn: (action: Action) => api(workspace, "simulation", { action }),
    // By default a press made offline would wait, and fire whenever the network is back.
    networkMode: "always",
    onSuccess: () => void onChange(),
  });
  return (
    <fieldset className="buttons" aria-label={props.name} disabled={props.isDisabled}>
      {props.choices.map(([text, action], place) => (
        // By place, so that Stop keeps the keyboard's focus when it turns into Resume.
        <button key={place} onClick={() => mutate(action)}>
          {text}
        </button>
      ))}
      {error && <p role="alert">That did not work: {error.message}</p>}
    </fieldset>
  );
}

function choicesOf(source: ChartName, { stopped, hasNotice }: Controlled): Choice[] {
  const toggle = (feed: Feed, stop = "Stop", resume = "Resume"): Choice =>
    stopped.includes(feed) ? [resume, `resume ${feed}`] : [stop, `stop ${feed}`];
  const choices: Record<ChartName, Choice[]> = {
    orders: [
      toggle("orders"),
      ["Age 1 h", "age orders"],
      toggle("europe", "Stop Europe", "Resume Europe"),
      hasNotice ? ["End notice", "end notice"] : ["Post notice", "post notice"],
    ],
    best_sellers: [],
    inventory: [
      toggle("inventory"),
      ["Age 1 h", "age inventory"],
      ["Load 3 rows", "load 3 rows"],
      ["Empty", "empty inventory"],
    ],
    refunds: [
      toggle("refunds", "Quiet day", "Busy day"),
      toggle("sync", "Stop sync", "Resume sync"),
      ["Fail sync", "fail sync"],
    ],
    finance: [toggle("finance"), ["Age 24 h", "age finance"]],
  };
  return choices[source];
}

/** The buttons that break one card's pipeline. */
export function PipelineControls({ source }: { source: ChartName }) {
  const state = use(SimulationContext)!;
  const choices = choicesOf(source, state);
  if (choices.length === 0) return <p className="buttons">A mart, rebuilt from Orders.</p>;
  return <Buttons name={LABELS[source]} choices={choices} isDisabled={!state.isDatabaseUp} />;
}

export function DemoBar() {
  const { isDatabaseUp } = use(SimulationContext)!;
  const database: Choice = isDatabaseUp
    ? ["Take the database away", "take database away"]
    : ["Bring the database back", "bring database back"];
  return (
    <header className="demo-bar">
      <p className="brand">freshness-kit demo</p>
      <p>The buttons break real pipelines. The page knows only what it reads in Postgres.</p>
      <Buttons name="Demo" choices={[database, ["Start over", "start over"]]} />
    </header>
  );
}
