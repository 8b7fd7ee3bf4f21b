import type { freshness } from "../server/freshness";

// With this, a misspelt id does not compile.
declare module "freshness-kit" {
  interface Register {
    freshness: typeof freshness;
  }
}
