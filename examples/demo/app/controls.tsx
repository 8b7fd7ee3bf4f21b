import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { FreshnessBadge, useFreshness } from "freshness-kit";
import type { SimulationState } from "../simulation/controls";
import { api } from "./api";

export function Controls({ initial }: { initial: SimulationState }) {
  const queryClient = useQueryClient();
  const { sources, refresh } = useFreshness();
  const { data } = useQuery({
    queryKey: ["simulation"],
    queryFn: () => api<SimulationState>("simulation"),
    initialData: initial,
  });
  const { mutate, error } = useMutation({
    mutationFn: (action: string) => api<SimulationState>("simulation", { action }),
    async onSuccess(state) {
      queryClient.setQueryData(["simulation"], state);
      // Ageing takes rows away, which is not newer data, so no tagged query would follow it.
      if (state.isDatabaseUp) await queryClient.invalidateQueries({ queryKey: ["chart"] });
      await refresh();
    },
  });
  const button = (text: string, action: string) => (
    <button onClick={() => mutate(action)}>{text}</button>
  );

  return (
    <section className="controls">
      <p className="brand">freshness-kit demo</p>
      <h2>Break a pipeline</h2>
      <p>The pipelines write real rows to Postgres. The page knows only what it reads there.</p>
      {data.pipelines.map(({ id, isRunning, ageHours }) => (
        <fieldset key={id} disabled={!data.isDatabaseUp}>
          <legend>{sources.find((source) => source.id === id)?.label}</legend>
          <FreshnessBadge sources={id} compact />
          <div>
            {isRunning ? button("Stop", `stop ${id}`) : button("Resume", `resume ${id}`)}
            {button(`Age ${ageHours} h`, `age ${id}`)}
            {id === "inventory" && button("Delete log row", "delete log row")}
          </div>
        </fieldset>
      ))}
      <fieldset>
        <legend>Database</legend>
        <span>{data.isDatabaseUp ? "Connected" : "Away"}</span>
        <div>
          {data.isDatabaseUp
            ? button("Take it away", "take database away")
            : button("Bring it back", "bring database back")}
        </div>
      </fieldset>
      {error && <p role="alert">That did not work: {error.message}</p>}
    </section>
  );
}
