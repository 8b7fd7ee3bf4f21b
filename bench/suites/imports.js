import { runChild, takeTurns } from "../measure.js";
import { within } from "../results.js";

export async function* run() {
  const { server, both, pg, guard } = await takeTurns(
    {
      server: () => runChild("import", "../../dist/server/index.js"),
      both: () =>
        runChild("import", "../../dist/server/index.js", "../../dist/databases/postgres/index.js"),
      pg: () => runChild("import", "pg"),
      guard: () => runChild("import", "@freshguard/freshguard-core"),
    },
    { turns: 9 },
  );
  yield within("importing `/server`", server, ["`pg`", pg], 1);
  yield within("importing `/server` and `/postgres`", both, ["FreshGuard", guard], 0.25);
}
