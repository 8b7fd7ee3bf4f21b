import { show, suggest } from "../../server/config/options.js";
import { withProject } from "../config/project.js";
import { UsageError } from "../host.js";
import type { Context } from "../terminal/terminal.js";

/** Ends discovered sources whose table or comment is gone. A running server follows at its next reload. */
export function retire(
  context: Context,
  ids: string[],
  flags: { config?: string },
): Promise<number> {
  return withProject(context, { ...flags, store: "existing" }, async (project) => {
    if (project.discoveries.some((one) => !one.isComplete)) {
      throw new Error("it is not known which sources are gone, so none was retired");
    }
    const listed = project.discoveries.map((discovery) => ({ discovery, ...discovery.sources() }));
    const allLost = listed.flatMap(({ lost }) => [...lost.keys()]);
    const wrong = ids.find((id) => !allLost.includes(id));
    if (wrong !== undefined) {
      const advice = listed.some(({ declared }) => declared.has(wrong))
        ? "first take the freshness line out of its table's comment"
        : allLost.length > 0
          ? suggest(wrong, allLost)
          : "the store knows of none";
      throw new UsageError(`${show(wrong)} is not a discovered source that is gone; ${advice}`);
    }
    for (const { discovery, lost } of listed) {
      await discovery.retire(ids.filter((id) => lost.has(id)));
    }
    context.terminal.print(["✓", "fresh"], ` Retired ${ids.join(", ")}`);
    return 0;
  });
}
