import { runChild, takeTurns } from "../measure.js";
import { within } from "../results.js";

export async function* run() {
  const { ours, guard } = await takeTurns(
    {
      ours: () =>
        runChild("import", "../../dist/server/index.js", "../../dist/databases/postgres/index.js"),
      guard: () => runChild("import", "@freshguard/freshguard-core"),
    },
    { turns: 5 },
  );
  yield within("importing `/server` and `/postgres`", ours, ["FreshGuard", guard], 0.25);
}
