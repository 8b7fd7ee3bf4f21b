import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

export interface TcpProxy {
  port: number;
  /** From now on every connection, old or new, stays open and carries nothing. */
  blackHole(): void;
  /** New connections work again. Those that were swallowed stay silent, as after a failover. */
  heal(): void;
  /** Ends every connection without a word from the server. */
  drop(how: "end" | "resetAndDestroy"): void;
  /** The connections that clients hold open. */
  openConnections(): number;
  stop(): Promise<void>;
}

/** A proxy to a loopback port. */
export async function startProxy(targetPort: number): Promise<TcpProxy> {
  const upstreams = new Map<Socket, Socket | null>();
  let isSwallowing = false;

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = isSwallowing
      ? null
      : connect({ port: targetPort, host: "127.0.0.1", noDelay: true });
    upstreams.set(client, upstream);
    client.on("data", (data) => upstreams.get(client)?.write(data));
    client.on("error", () => {});
    client.on("close", () => {
      upstreams.delete(client);
      upstream?.destroy();
    });
    upstream?.on("data", (data) => upstreams.get(client) && client.write(data));
    upstream?.on("error", () => {});
    upstream?.on("close", () => upstreams.get(client) && client.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    port: (server.address() as AddressInfo).port,
    blackHole() {
      isSwallowing = true;
      for (const client of upstreams.keys()) upstreams.set(client, null);
    },
    heal() {
      isSwallowing = false;
    },
    drop(how) {
      for (const client of upstreams.keys()) client[how]();
    },
    openConnections: () => upstreams.size,
    async stop() {
      for (const client of upstreams.keys()) client.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
