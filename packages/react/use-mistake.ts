"use client";

import { useEffect } from "react";

/** Tells the developer of a wrong prop, once. Throwing would take the reader's page down. */
export function useMistake(mistake: string | null | undefined): void {
  useEffect(() => {
    if (mistake) console.error(`freshness-kit: ${mistake}`);
  }, [mistake]);
}

/** The same as an element, for a component of which a page may have thousands. */
export function Mistake({ text }: { text: string }): null {
  useMistake(text);
  return null;
}
