import { connect, createServer } from "node:net";

// Passes connections on to a loopback port, and holds each request for a millisecond or so.
const server = createServer({ noDelay: true }, (client) => {
  const database = connect({ port: Number(process.argv[2]), host: "127.0.0.1", noDelay: true });
  client.on("data", (bytes) => setTimeout(() => database.write(bytes), 1));
  database.pipe(client);
  for (const socket of [client, database]) socket.on("error", () => {});
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
