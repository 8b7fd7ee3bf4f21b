export interface Output {
  write(text: string): unknown;
  isTTY?: boolean;
}

/** All that a command knows of the process that it runs in. */
export interface Host {
  cwd: string;
  env: Record<string, string | undefined>;
  stdout: Output;
  stderr: Output;
  /** Resolves on SIGTERM or SIGINT. Until it is called, those end the process at once. */
  untilStopped(): Promise<void>;
}

/** A mistake in the command or its configuration. It exits with 2. */
export class UsageError extends Error {
  override name = "UsageError";
}
