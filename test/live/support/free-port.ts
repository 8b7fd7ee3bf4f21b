import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";

/** A loopback port that nothing listens on. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** The same address on another port, for a proxy or a pooler in front of a server. */
export function withPort(url: string, port: number): string {
  return Object.assign(new URL(url), { port }).href;
}
