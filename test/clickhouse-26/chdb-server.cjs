// ClickHouse's HTTP interface in front of chDB, which has none. Arguments: chDB's folder and a port.
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");

const [home, port] = process.argv.slice(2);
const { Session } = require(`${home}/node_modules/chdb`);
const NO_SETTINGS = ["query_id", "database", "default_format", "wait_end_of_query"];

// The engine runs for as long as one session is open.
const first = new Session("data");

createServer(async (request, response) => {
  const sql = await text(request);
  const session = new Session(first.path);
  try {
    // Of two values the later counts, as with a real server.
    const given = Object.fromEntries(new URL(request.url, "http://127.0.0.1").searchParams);
    const settings = Object.entries(given)
      .filter(([name]) => !NO_SETTINGS.includes(name))
      .map(([name, value]) => `${name} = '${value}'`);
    if (settings.length > 0) session.query(`SET ${settings.join(", ")}`);
    response.end(session.query(sql, given.default_format ?? "TabSeparated"));
  } catch (error) {
    response.writeHead(500).end(error.message.slice(Math.max(0, error.message.indexOf("Code: "))));
  } finally {
    session.close();
  }
}).listen(Number(port), "127.0.0.1");
