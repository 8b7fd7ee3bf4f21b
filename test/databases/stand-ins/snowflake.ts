import {
  asName,
  asText,
  isMissingColumn,
  isMissingTable,
  openWarehouse,
  serveJson,
  translate,
  unescape,
  type Result,
} from "./warehouse.js";

// Speaks the protocol of snowflake-sdk on loopback. It is not Snowflake: DuckDB runs the SQL.

const PASSWORD = "sf-s3cret-pw";
/** Rows past these come in a chunk, which the client downloads. */
const FIRST_ROWS = 100;

// DuckDB ignores the case of a name and Snowflake does not, so small letters are stored marked.
const mark = (name: string) => name.replace(/[a-z]/g, "^$&");
const unmark = (name: string) => name.replace(/\^([a-z])/g, "$1");

/** A time in text that is read without a format. */
const BARE_TIME = /'\d{4}-\d\d-\d\d[^']*'(?!, 'YYYY)/;

function castByFormat(_: string, type: string, text: string, format: string): string {
  const digits = format.replace("FF", "0+").replace("TZH", "[+-]00").replace("YYYY", "0000");
  const pattern = digits.replace(/MM|DD|HH24|MI|SS|TZM/g, "00").replaceAll("0", "\\d");
  if (!new RegExp(`^${pattern}$`).test(text)) throw new Error(`Can't parse ${text} as ${format}`);
  return `CAST('${text.replace(/ (?=[+-])/, "")}' AS ${type})`;
}

function toDuckdb(sql: string): string {
  return translate(
    sql
      .replace(/\bTO_(DATE|TIMESTAMP_\w+)\('(.*?)', '(.*?)'\)/g, castByFormat)
      .replaceAll("COLLATE 'utf8'", "COLLATE C")
      .replaceAll("COLLATE 'en-ci'", "COLLATE NOCASE"),
    /'(?:[^'\\]|\\[^]|'')*'|"(?:[^"]|"")*"/,
    {
      text: (text) =>
        asText(text.replace(/''|\\[^]/g, (one) => (one === "''" ? "'" : unescape(one)))),
      name: (name) => asName(mark(name.replaceAll('""', '"'))),
      code: (code) =>
        code
          .toUpperCase()
          .replace(/\bTIMESTAMP_L?TZ(\(\d\))?/g, "TIMESTAMPTZ")
          .replace(/\bTIMESTAMP_NTZ(\(\d\))?/g, "TIMESTAMP")
          .replace(/\bVARCHAR\(\d+\)/g, "VARCHAR")
          .replace(/\bCURRENT_TIMESTAMP\(\)/g, "now()")
          .replace(/\bCURRENT_(REGION|ACCOUNT|ROLE|SECONDARY_ROLES|SCHEMAS)\(\)/g, "'$1'")
          .replaceAll("SYSTEM$TYPEOF", "typeof")
          // Snowflake enforces no key.
          .replace(/, PRIMARY KEY \(.*?\)|\bPRIMARY KEY\b/g, ""),
    },
  );
}

/** DuckDB's type, the type in a result, and the type in DESCRIBE. */
const TYPES = [
  [/WITH TIME ZONE/, "timestamp_tz", "TIMESTAMP_TZ(9)"],
  [/^TIMESTAMP/, "timestamp_ntz", "TIMESTAMP_NTZ(9)"],
  [/^DATE/, "date", "DATE"],
  [/INT|DECIMAL/, "fixed", "NUMBER(38,0)"],
  [/DOUBLE|FLOAT/, "real", "FLOAT"],
  [/BOOLEAN/, "boolean", "BOOLEAN"],
  [/./, "text", "VARCHAR(16777216)"],
] as const;
const typeOf = (type: string) => TYPES.find(([pattern]) => pattern.test(type));

function encode(value: string | null, type: string) {
  if (value === null || !type.startsWith("timestamp")) return value;
  const seconds = `${value.slice(0, -6) || 0}.${value.slice(-6).padStart(6, "0")}000`;
  // After the instant comes its offset in minutes, plus 1440.
  return type === "timestamp_tz" ? `${seconds} 1020` : seconds;
}

const texts = (rows: Result["rows"], names: string[]): Result => ({
  names,
  types: names.map(() => "VARCHAR"),
  rows,
});

const refusal = (code: string, sqlState: string, message: string) => ({
  success: false,
  code,
  message,
  data: { sqlState, errorCode: code },
});

export async function startSnowflake(zone = "America/Los_Angeles", inputFormat = "AUTO") {
  const warehouse = await openWarehouse(
    zone,
    "PUBLIC",
    "CREATE MACRO to_varchar(time, format) AS CAST(time AS VARCHAR)",
  );
  const running = new Map<string, AbortController>();
  const later = new Map<string, unknown>();
  const sessions = new Set<string>();
  const seen = {
    logins: [],
    /** `wakes`: whether it needs a running warehouse. */
    statements: [] as { sql: string; parameters: Record<string, unknown>; wakes: boolean }[],
    running,
  };

  /** Undefined for a statement that only a warehouse can answer. */
  function fromMetadata(sql: string): Promise<Result> | undefined {
    const described = /^DESCRIBE TABLE ([^]*)/.exec(sql)?.[1];
    if (described) return describe(described);
    const shown = /^SHOW OBJECTS IN SCHEMA\s*(?:"(.*)")?$/.exec(sql);
    if (sql === "SHOW VARIABLES") return warehouse.run("SELECT name FROM duckdb_variables()");
    if (sql === "SHOW SCHEMAS") {
      return warehouse.run("SELECT '', replace(schema_name, '^', '') FROM duckdb_schemas()");
    }
    if (shown) return show(shown[1] ?? "PUBLIC");
    const viewed = /^SHOW VIEWS IN SCHEMA\s*(?:"(.*)")?$/.exec(sql);
    if (viewed) return showViews(viewed[1] ?? "PUBLIC");
    if (/\bFROM\b|^\s*(MERGE|INSERT|UPDATE)/i.test(sql)) return undefined;
    return sql.includes("SYSTEM$") ? withCommits(sql) : warehouse.run(toDuckdb(sql));
  }

  async function describe(table: string) {
    const { rows } = await warehouse.run(`DESCRIBE ${toDuckdb(table)}`);
    const columns = rows.map(([name, type]) => [unmark(name), typeOf(type)[2], "COLUMN"]);
    return texts(columns, ["name", "type", "kind"]);
  }

  async function show(schema: string) {
    const objects = await warehouse.objects(mark(schema));
    return texts(
      objects.map(([name, kind, comment]) => [
        "",
        unmark(name),
        "SHOP",
        schema,
        kind,
        comment ?? "",
      ]),
      ["created_on", "name", "database_name", "schema_name", "kind", "comment"],
    );
  }

  async function showViews(schema: string) {
    const views = (await warehouse.objects(mark(schema))).filter(([, kind]) => kind === "VIEW");
    return texts(
      views.map(([name, , comment, text]) => [
        "",
        unmark(name),
        "",
        "SHOP",
        schema,
        "",
        comment ?? "",
        text,
      ]),
      [
        "created_on",
        "name",
        "reserved",
        "database_name",
        "schema_name",
        "owner",
        "comment",
        "text",
      ],
    );
  }

  async function withCommits(sql: string) {
    let answered = sql;
    for (const [call, table] of sql.matchAll(/SYSTEM\$LAST_CHANGE_COMMIT_TIME\('(.*?)'\)/g)) {
      await describe(table);
      const commit = warehouse.commitOf(table.split(".").at(-1).replaceAll('"', ""));
      answered = answered.replace(call, `${1781524800000000000n + BigInt(commit)}`);
    }
    return warehouse.run(toDuckdb(answered));
  }

  function toAnswer({ names, types, rows }: Result, queryId: string) {
    const rowtype = types.map((of, at) => {
      const type = typeOf(of)[1];
      return {
        name: unmark(names[at]),
        type,
        nullable: true,
        scale: type.startsWith("time") ? 9 : 0,
      };
    });
    const rowset = rows.map((row) => row.map((value, at) => encode(value, rowtype[at].type)));
    const rest = rowset.splice(FIRST_ROWS);
    later.set(`/chunks/${queryId}`, JSON.stringify(rest).slice(1, -1));
    const chunks = rest.length
      ? [{ url: `${origin}/chunks/${queryId}`, rowCount: rest.length }]
      : [];
    const parameters = [
      { name: "TIMEZONE", value: zone },
      { name: "DATE_OUTPUT_FORMAT", value: "DD/MM/YY" },
      { name: "TIMESTAMP_OUTPUT_FORMAT", value: "DD/MM/YY HH12:MI" },
    ];
    const counts = { total: rows.length, returned: rows.length };
    const data = { queryId, version: 1, rowtype, rowset, chunks, parameters, ...counts };
    return { success: true, data };
  }

  async function execute(requestId: string, { sqlText, parameters = {} as any }) {
    const stop = new AbortController();
    const seconds = parameters.STATEMENT_TIMEOUT_IN_SECONDS;
    const timer = seconds && setTimeout(() => stop.abort("timeout"), seconds * 1000);
    running.set(requestId, stop);
    try {
      if (inputFormat !== "AUTO" && BARE_TIME.test(sqlText)) {
        return refusal("100035", "22007", "Timestamp is not recognized");
      }
      const free = fromMetadata(sqlText);
      seen.statements.push({ sql: sqlText, parameters, wakes: !free });
      return toAnswer(await (free ?? warehouse.run(toDuckdb(sqlText), stop.signal)), requestId);
    } catch (error) {
      if (stop.signal.reason === "timeout") {
        return refusal("000630", "57014", "Statement reached its statement or warehouse timeout");
      }
      if (stop.signal.aborted) return refusal("000604", "57014", "SQL execution canceled");
      if (isMissingTable(error)) return refusal("002003", "42S02", "Object does not exist");
      if (isMissingColumn(error)) return refusal("000904", "42000", "invalid identifier");
      return refusal("001003", "42000", `SQL compilation error: ${error.message}`);
    } finally {
      clearTimeout(timer);
      running.delete(requestId);
    }
  }

  function logIn({ data }, session: URLSearchParams) {
    seen.logins.push({ ...data, ...Object.fromEntries(session) });
    if (data.PASSWORD !== PASSWORD && !data.TOKEN) {
      return refusal("390100", "08004", "Incorrect username or password was specified.");
    }
    const token = `session-token-${seen.logins.length}`;
    sessions.add(token);
    const validity = { validityInSeconds: 3600, masterValidityInSeconds: 14400 };
    return { success: true, data: { token, masterToken: token, parameters: [], ...validity } };
  }

  const { origin, close } = await serveJson(async ({ pathname, searchParams }, body, request) => {
    if (pathname === "/session/v1/login-request") return [200, logIn(body, searchParams)];
    if (pathname.startsWith("/chunks/")) return [200, later.get(pathname)];
    if (pathname === "/queries/v1/abort-request") running.get(body.requestId)?.abort();
    const token = /"(.*)"/.exec(request.headers.authorization ?? "")?.[1];
    if (!sessions.has(token)) {
      return [200, refusal("390111", "08001", "Session no longer exists.")];
    }
    if (pathname === "/queries/v1/query-request") {
      return [200, await execute(searchParams.get("requestId"), body)];
    }
    // The driver then cuts the requests that are under way, and sends them again.
    if (pathname === "/session" && searchParams.has("delete")) sessions.delete(token);
    return [200, { success: true, data: {} }];
  });

  return {
    ...seen,
    /** For `createConnection` and `createPool`. */
    options: { accessUrl: origin, account: "acme", username: "ada", password: PASSWORD },
    url: `snowflake://ada:${PASSWORD}@acme/shop/public?warehouse=small&accessUrl=${origin}`,
    /** Runs a statement as the pipeline would. */
    sql: (text: string) => warehouse.run(toDuckdb(text)),
    endSessions: () => sessions.clear(),
    close: () => {
      close();
      warehouse.close();
    },
  };
}

export type SnowflakeStandIn = Awaited<ReturnType<typeof startSnowflake>>;
