import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import tls from "node:tls";
import { onTestFinished, vi } from "vitest";

/** TLS in front of a loopback port, for one test, in which its certificate passes for a public one. */
export async function startTlsProxy(targetPort: number, protocol: "https" | "postgres") {
  const request =
    "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
  const pem = execFileSync("openssl", request.split(" "), { stdio: "pipe" });
  const { createSecureContext } = tls;
  const secureContext = createSecureContext({ key: pem, cert: pem });
  const trust = vi
    .spyOn(tls, "createSecureContext")
    .mockImplementation((options) => createSecureContext({ ...options, ca: pem }));

  let connections = 0;
  const server = createServer(async (socket) => {
    connections++;
    if (protocol === "postgres") {
      await once(socket, "data");
      socket.write("S");
    }
    const client = new tls.TLSSocket(socket, { isServer: true, secureContext });
    const upstream = connect(targetPort, "127.0.0.1");
    client.pipe(upstream).pipe(client);
    for (const one of [client, upstream]) one.on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    trust.mockRestore();
    server.close();
  });
  return { port: (server.address() as AddressInfo).port, connections: () => connections };
}
