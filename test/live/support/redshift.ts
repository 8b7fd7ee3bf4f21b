import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import { startPostgres } from "./postgres.js";

// It is not Redshift: it is Postgres, behind a proxy that refuses what Redshift is documented to lack,
// and a literal as a column of a check's subquery, whose type Redshift leaves unknown.

const LACKED =
  /\b(lock_timeout|ON CONFLICT|IS (NOT )?DISTINCT FROM|LATERAL|ctid|FILTER \(|RETURNING|COLLATE "|(to_regclass|to_jsonb?|obj_description|pg_is_in_recovery|pg_postmaster_start_time|clock_timestamp|transaction_timestamp|string_agg|array_agg|unnest|format|row_security_active)\()|\bE'|\(VALUES\b|(SELECT|,) '[^']*' AS fk_/i;

// As in Redshift, a comparison with what COLLATE() gives ignores trailing spaces, and a boolean has no text.
const VIEWS = `
  CREATE FUNCTION collated(it text, sensitivity text) RETURNS bpchar RETURN CAST(it AS bpchar);
  CREATE FUNCTION uncastable(it boolean) RETURNS varchar LANGUAGE plpgsql
    AS $$ BEGIN RAISE cannot_coerce USING MESSAGE = 'cannot cast type boolean to character varying'; END $$;
  UPDATE pg_cast SET castfunc = 'uncastable'::regproc
    WHERE castsource = 'boolean'::regtype AND casttarget = 'varchar'::regtype;
  CREATE VIEW svv_columns AS SELECT * FROM information_schema.columns;
  CREATE VIEW svv_all_columns AS
    SELECT table_catalog AS database_name, table_schema AS schema_name, * FROM svv_columns;
  CREATE VIEW svv_tables AS
    SELECT *, obj_description(format('%I.%I', table_schema, table_name)::regclass) AS remarks
    FROM information_schema.tables`;

function toPostgres(sql: string): string {
  const lacked = LACKED.exec(sql)?.[0];
  if (lacked)
    return `DO $$ BEGIN RAISE feature_not_supported USING MESSAGE = $m$Redshift lacks ${lacked}$m$; END $$`;
  // Postgres takes a setting of another's only under a name with a dot.
  return sql
    .replaceAll("query_group", "redshift.query_group")
    .replace(/\bsvv_/g, "svv.svv_")
    .replaceAll("SYSDATE", "LOCALTIMESTAMP")
    .replaceAll("COLLATE(", "svv.collated(");
}

function queryMessage(sql: string): Buffer {
  const message = Buffer.from(`Q....${sql}\0`);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}

export async function startRedshift() {
  const postgres = await startPostgres({
    timezone: "Asia/Tokyo",
    datestyle: "German",
    // In Redshift a backslash escapes.
    standard_conforming_strings: "off",
    escape_string_warning: "off",
  });
  await postgres.sql(`CREATE SCHEMA svv; SET search_path = svv; ${VIEWS}`);
  const messages: string[] = [];

  const proxy = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: postgres.port, host: "127.0.0.1", noDelay: true });
    let unread = Buffer.alloc(0);
    // Only the first message has no byte for its type.
    let lengthAt = 0;
    client.on("data", (data) => {
      unread = Buffer.concat([unread, data]);
      while (unread.length >= lengthAt + 4) {
        const message = unread.subarray(0, lengthAt + unread.readInt32BE(lengthAt));
        if (message.length < lengthAt + unread.readInt32BE(lengthAt)) return;
        const sql = lengthAt === 1 && message[0] === 0x51 ? String(message.subarray(5, -1)) : null;
        if (sql !== null) messages.push(sql);
        upstream.write(sql === null ? message : queryMessage(toPostgres(sql)));
        unread = unread.subarray(message.length);
        lengthAt = 1;
      }
    });
    upstream.pipe(client);
    client.on("error", () => {}).on("close", () => upstream.destroy());
    upstream.on("error", () => client.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const { port } = proxy.address() as AddressInfo;

  return {
    port,
    password: postgres.password,
    url: `redshift://postgres:${postgres.password}@127.0.0.1:${port}/postgres?sslmode=disable`,
    /** What clients have sent. */
    messages,
    /** Runs statements past the proxy. */
    sql: (text: string) => postgres.sql(text.replaceAll("SYSDATE", "LOCALTIMESTAMP")),
    stop: async () => {
      proxy.close();
      await postgres.stop();
    },
  };
}

export type RedshiftStandIn = Awaited<ReturnType<typeof startRedshift>>;
