import type { Dialect } from "../../server/database.js";
import { EngineError, fixFor, type DriverError } from "../failure.js";
import type { CustomDialect } from "./dialects.js";

interface Wrapped {
  code?: unknown;
  errno?: unknown;
  cause?: unknown;
  /** Prisma's, which is the database's own error up to Prisma 6, and holds the adapter's since. */
  meta?: { code?: unknown; message?: unknown; driverAdapterError?: unknown };
  /** In the cause of an error of a Prisma adapter. */
  kind?: unknown;
  originalCode?: unknown;
  originalMessage?: unknown;
}

/** With its code where pg, mysql2 and node:sqlite each keep theirs. */
function toDriverError(code: unknown, message: unknown): DriverError {
  return { code, errno: Number(code), errcode: Number(code), message };
}

/** A query builder or an ORM wraps the driver's error, whose code says what it means. */
function driverErrorIn(error: unknown): unknown {
  const { code, errno, cause, meta, kind, originalCode, originalMessage } = Object(
    error,
  ) as Wrapped;
  if (meta?.driverAdapterError) return driverErrorIn(meta.driverAdapterError);
  if (meta?.code) return toDriverError(meta.code, meta.message);
  if (typeof kind === "string") {
    return toDriverError(originalCode ?? kind, originalMessage);
  }
  const isWrapper = code === undefined && errno === undefined && typeof cause === "object";
  return isWrapper && cause !== error ? driverErrorIn(cause) : error;
}

/** Whether an error says nothing of its kind. */
export function lacksCode(error: unknown): boolean {
  const { code, errno } = Object(driverErrorIn(error)) as Wrapped;
  return !(error instanceof EngineError) && code === undefined && errno === undefined;
}

/** The dialect, for errors that come through a function of the app's. */
export function withWrappedErrors(dialect: CustomDialect): Dialect {
  const { login } = dialect;
  return {
    ...dialect,
    classify(error) {
      if (error instanceof EngineError) return error.failure;
      return dialect.classify?.(driverErrorIn(error)) ?? "query-failed";
    },
    fixFor: (error) => fixFor(error) ?? dialect.fixFor?.(driverErrorIn(error)),
    ...(login && {
      login: { ...login, isRefused: (error) => login.isRefused(driverErrorIn(error)) },
    }),
  };
}
