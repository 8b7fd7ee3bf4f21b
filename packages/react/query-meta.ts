import type {} from "@tanstack/react-query";
import type { SourceId } from "../core/shared.js";

/** The tag of a TanStack query. An app that registers its own `queryMeta` extends this. */
export interface FreshnessMeta extends Record<string, unknown> {
  /** The sources that the query reads. It is fetched again when their data changes. */
  freshnessSources?: readonly SourceId[];
}

/** An app that has not registered its ids keeps TanStack Query's types as they are. */
type Tagged = string extends SourceId ? object : { queryMeta: FreshnessMeta };

declare module "@tanstack/react-query" {
  interface Register extends Tagged {}
}
