import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ago, outcomes, workspace } from "./support.js";

const WRITE = "write-0123456789abcdef";

function billing() {
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db
sources:
  charges: { sla: 2h, column: at, tenantColumn: org, owner: payments }
  exports: { sla: 2h, perTenant: true }
  rates: { sla: 2h }
monitor: { tenants: [acme] }
serve: { writeToken: ${WRITE} }`,
  });
  space.sql(`CREATE TABLE charges (org TEXT, at TEXT);
    INSERT INTO charges VALUES ('acme', '${ago(1)}'), ('globex', '${ago(9)}')`);
  return space;
}

describe("check", () => {
  test("reads the rows of the tenant that it is given, and names that tenant and the owner", async () => {
    const { cli } = billing();
    expect((await cli("check charges --tenant acme")).code).toBe(0);
    const { code, stdout } = await cli("check charges --tenant globex");
    expect([code, stdout]).toEqual([1, expect.stringMatching(/payments\n\n.*tenant globex, 1 s/)]);
    expect(JSON.parse((await cli("check charges -t acme --json")).stdout).tenant).toBe("acme");
  });

  test("never falls back to all rows, and says which flag is missing", async () => {
    const { cli } = billing();
    const { code, stdout } = await cli("check charges");
    expect([code, stdout]).toEqual([1, expect.stringMatching(/fix: .*--tenant/)]);
    expect((await cli(["check", "--tenant", ""])).code).toBe(2);
  });
});

describe("a load", () => {
  test("is recorded for one tenant alone", async () => {
    const { cli } = billing();
    expect((await cli("record exports --tenant acme --as-of now")).code).toBe(0);
    const outcomeFor = async (tenant) =>
      outcomes((await cli(`check exports --tenant ${tenant} --json`)).stdout).exports;
    expect([await outcomeFor("acme"), await outcomeFor("globex")]).toEqual(["fresh", "no-record"]);
  });

  test.each([
    ["exports --as-of now", "--tenant is missing"],
    ["rates --as-of now --tenant acme", "--tenant cannot be used on a shared source"],
  ])("is refused as record %s", async (args, advice) => {
    expect(await billing().cli(`record ${args}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(advice),
    });
  });

  test("is posted to serve for the tenant that a header names", async () => {
    const { cli, serve } = billing();
    const { get } = await serve();
    const post = async (headers) => {
      const response = await get("/api/freshness/v1/datasets/exports/loads", {
        method: "POST",
        headers: { authorization: `Bearer ${WRITE}`, ...headers },
        body: JSON.stringify({ asOf: ago(1) }),
      });
      return response.status;
    };
    expect(await post({})).toBe(403);
    expect(await post({ "freshness-tenant": "%E0" })).toBe(422);
    expect(await post({ "freshness-tenant": encodeURIComponent("注文") })).toBe(200);
    expect((await cli("check exports --tenant 注文")).code).toBe(0);
  });
});

test("report shows the history of the tenant that it is given", async () => {
  const { cli, write, path } = billing();
  write(
    "freshness.yml",
    `${readFileSync(path("freshness.yml"), "utf8")}\nname: shop\nstore: sqlite:app.db`,
  );
  const withinLimit = async (tenant) => {
    await cli(`record charges --tenant ${tenant}`);
    const { stdout } = await cli(`report charges --tenant ${tenant} --json`);
    return JSON.parse(stdout).sources[0].withinSla;
  };
  expect([await withinLimit("acme"), await withinLimit("globex")]).toEqual([1, 0]);

  expect((await cli("report")).stdout).toMatch(/rates[^]*2 per-tenant sources left out.*--tenant/);
  expect(await cli("report charges")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--tenant is missing"),
  });
});
