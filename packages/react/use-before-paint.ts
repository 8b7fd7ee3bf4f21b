"use client";

import { useImperativeHandle } from "react";

/**
 * Hands each new value to `take` as it is committed, and null when it is replaced or unmounted.
 * This is a layout effect, but without the warning that React 18 gives for those on a server.
 */
export function useBeforePaint<Value>(
  value: Value | null,
  take: (value: Value | null) => void,
): void {
  useImperativeHandle<Value | null, Value | null>(take, () => value, [value]);
}
