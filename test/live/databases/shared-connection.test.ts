import mysql2 from "mysql2/promise";
import pg from "pg";
import oldestPg from "pg-oldest";
import postgresJs from "postgres";
import postgresJs3 from "postgres-3";
import { afterAll, beforeAll } from "vitest";
import { mysql } from "../../../packages/databases/mysql/index.js";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { redshift } from "../../../packages/databases/redshift/index.js";
import { MARIADB, POSTGRES, REDSHIFT } from "../../databases/suite/dialects.js";
import { describeEngine } from "../../databases/suite/index.js";
import {
  BRIEF_ON_POSTGRES,
  testSharedConnection,
} from "../../databases/suite/shared-connection.js";
import { startMariadb, type MariadbServer } from "../support/mariadb.js";
import { startPostgres, type PostgresServer } from "../support/postgres.js";
import { startRedshift } from "../support/redshift.js";

let postgresServer: PostgresServer;
let mariadbServer: MariadbServer;

beforeAll(async () => {
  [postgresServer, mariadbServer] = await Promise.all([startPostgres(), startMariadb()]);
});
afterAll(() => Promise.all([postgresServer.stop(), mariadbServer.stop()]));

const onPostgres = { parts: [], more: (engine) => testSharedConnection(engine, BRIEF_ON_POSTGRES) };

const throughPg = (client, engine = postgres) => ({
  database: engine(client),
  sql: async (text) => (await client.query(text)).rows,
  close: () => client.end(),
});

for (const [age, { Pool, Client }] of Object.entries({ newest: pg, oldest: oldestPg })) {
  const pool = async () => throughPg(new Pool({ connectionString: postgresServer.url, max: 1 }));
  describeEngine(`the ${age} pg's Pool`, POSTGRES, pool, onPostgres);

  async function single() {
    const client = new Client(postgresServer.url);
    await client.connect();
    return throughPg(client);
  }
  describeEngine(`the ${age} pg's Client`, POSTGRES, single, onPostgres);
}

for (const [version, connect] of Object.entries({ 3: postgresJs3, 4: postgresJs })) {
  async function open() {
    const sql = connect(postgresServer.url, { max: 1 });
    return { database: postgres(sql), sql: (text) => sql.unsafe(text), close: () => sql.end() };
  }
  describeEngine(`postgres.js ${version}`, POSTGRES, open, onPostgres);
}

describeEngine(
  "a stand-in for Redshift",
  REDSHIFT,
  async () => {
    const server = await startRedshift();
    const pool = new pg.Pool({ connectionString: server.url.replace(/\w+/, "postgres"), max: 1 });
    return { ...throughPg(pool, redshift as never), close: () => pool.end().then(server.stop) };
  },
  onPostgres,
);

for (const create of ["createPool", "createConnection"] as const) {
  async function open() {
    const client = await mysql2[create]({ uri: mariadbServer.url, connectionLimit: 1 });
    return {
      database: mysql(client),
      sql: (text) => client.query(text),
      close: () => client.end(),
    };
  }
  const statements = {
    brief: "SELECT count(*) FROM seq_1_to_50000 WHERE seq % 7 = 3",
    own: "SELECT IF(SLEEP(0.001), 'interrupted', CONCAT('mi', 'ne')) AS it",
  };
  describeEngine(`mysql2's ${create}`, MARIADB, open, {
    parts: [],
    more: (engine) => testSharedConnection(engine, statements),
  });
}
