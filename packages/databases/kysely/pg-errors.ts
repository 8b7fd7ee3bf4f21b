// A workaround. When a connection drops, pg emits `error` on its client or its pool, which ends the
// process unless someone listens. Kysely does not listen, and keeps both in private fields. But pg
// shows its connection to a query object of one's own, and such an error is thrown from its events.

interface Connection {
  emit(event: string, detail?: unknown): boolean;
}

const guarded = new WeakSet<Connection>();

/** It stays for the connection's life, which a check prolongs in the pool. */
function catchUnheardErrors(connection: Connection): void {
  if (guarded.has(connection)) return;
  guarded.add(connection);
  const emit = connection.emit.bind(connection);
  connection.emit = (...args) => {
    try {
      return emit(...args);
    } catch (thrown) {
      // pg has failed its queries by now. It throws the event's own error, or makes one for `end`.
      const [event, detail] = args;
      if (event === "end" || thrown === detail) return true;
      throw thrown;
    }
  };
}

/** To pg, a query object that sends nothing. To a logger or another driver, text. */
function createVisitor(): string {
  const query = {
    submit(connection: Connection): Error {
      this.handleError(undefined, connection);
      return new Error("nothing to send");
    },
    /** In pipeline mode, pg calls only this. */
    handleError(_: unknown, connection: Connection): void {
      catchUnheardErrors(connection);
      this.callback();
    },
    /** pg wraps it to stop the timer of `query_timeout`. */
    callback(): void {},
    // For pg-native, which would otherwise wait for it.
    state: "end",
    once(): void {},
  };
  return Object.assign(Object("SELECT 1"), query);
}

/** Gives a function that makes the drop of one connection harmless. It does nothing on other drivers. */
export function createDropGuard(): (execute: (sql: string) => Promise<unknown[]>) => Promise<void> {
  let mayBePg = true;
  return async (execute) => {
    if (!mayBePg) return;
    // Another driver runs the text, or refuses the object.
    mayBePg = await execute(createVisitor()).then(
      (rows) => rows.length === 0,
      () => false,
    );
  };
}
