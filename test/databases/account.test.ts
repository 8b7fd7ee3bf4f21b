import { expect, onTestFinished, test } from "vitest";
import { startSnowflake } from "./stand-ins/snowflake.js";
import { openAccount } from "./suite/account.js";

test("the suite refuses an account's schema that holds tables, and leaves an empty one empty", async () => {
  const server = await startSnowflake();
  onTestFinished(server.close);
  const names = async () =>
    (await server.sql("SELECT table_name FROM information_schema.tables")).rows;

  const account = await openAccount(server.url);
  await account.sql("CREATE TABLE made (n int)");
  await account.sql("CREATE VIEW shown AS SELECT * FROM made");
  await account.sql("CREATE SCHEMA beside");
  await account.sql("CREATE TABLE beside.made (n int)");
  await account.close();
  expect(await names()).toEqual([]);

  await server.sql("CREATE TABLE precious (n int)");
  await expect(openAccount(server.url)).rejects.toThrow("must name an empty schema");
  expect(await names()).toEqual([["PRECIOUS"]]);
});
