import { projectWith, startServe } from "../command.js";
import { createTables, sourcesFor } from "../database.js";
import { timeOnce } from "../measure.js";
import { support } from "../support.js";
import { atSizes } from "./sizes.js";

export async function* measure(server) {
  const tables = await createTables(server, "many", 5000, 100);
  const browser = await (await support("chromium")).launchChromium();
  let serving;
  yield atSizes("the status page, until its table shows", [500, 5000], "sources", async (count) => {
    serving?.child.kill();
    serving = await startServe(
      projectWith({ database: server.url, sources: sourcesFor(tables.slice(0, count), "1d") }),
    );
    return async () => {
      const page = await browser.newPage();
      const ms = await timeOnce(async () => {
        await page.goto(serving.url);
        await page.waitForSelector('table .fk-badge[data-status="fresh"]');
      });
      await page.close();
      return ms;
    };
  });
  serving.child.kill();
  await browser.close();
}
