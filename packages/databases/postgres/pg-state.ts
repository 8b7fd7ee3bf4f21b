/** The part of `pg.Client` that tells its state. */
export interface StatefulClient {
  getTransactionStatus?(): string | null;
}

/**
 * A workaround: pg has no public way to tell whether a Client is connected or busy, nor, in its
 * older releases, whether it is in a transaction. These are the fields that its types leave out.
 */
interface ClientInternals {
  connection?: {
    prependListener(event: "readyForQuery", listener: (message: { status: string }) => void): void;
  };
  readyForQuery?: boolean;
  _connected?: boolean;
  _queryable?: boolean;
  _ending?: boolean;
}

export function isConnected(client: object): boolean {
  const { _connected, _queryable, _ending } = client as ClientInternals;
  return Boolean(_connected && _queryable && !_ending);
}

/** A busy client emits `drain` when it is done. */
export function isBusy(client: object): boolean {
  return (client as ClientInternals).readyForQuery === false;
}

const heard = new WeakMap<object, string | null>();

/** `I` outside a transaction, `T` or `E` inside one. Null until the server next answers. */
export function transactionStatus(client: StatefulClient): string | null {
  if (client.getTransactionStatus) return client.getTransactionStatus();
  if (!heard.has(client)) {
    heard.set(client, null);
    const { connection } = client as ClientInternals;
    connection?.prependListener("readyForQuery", ({ status }) => heard.set(client, status));
  }
  return heard.get(client) ?? null;
}
