import * as v from "valibot";
import { fix } from "./options.js";

/**
 * What a source says of itself to operators, with null for what it leaves out. It changes no
 * reading, and is in no snapshot. A field that is added here and to `annotationOptions` is taken
 * from code, freshness.yml, dbt and table comments, and is in each incident of an alert.
 */
export interface Annotations {
  /** A URL for alerts and the status page. Readers never see it. */
  runbook: string | null;
}

export const annotationOptions = {
  runbook: v.optional(
    v.custom<string>(
      (url) => typeof url === "string" && /^https?:\/\/\S{1,2000}$/i.test(url) && URL.canParse(url),
      fix('give a URL such as "https://wiki.example.com/orders"'),
    ),
  ),
} satisfies Record<keyof Annotations, v.GenericSchema>;

export type AnnotationOptions = { [Key in keyof Annotations]?: NonNullable<Annotations[Key]> };

export const ANNOTATION_KEYS = Object.keys(annotationOptions) as (keyof Annotations)[];

export function annotationsOf(options: AnnotationOptions): Annotations {
  const fields = ANNOTATION_KEYS.map((key) => [key, options[key] ?? null]);
  return Object.fromEntries(fields) as Annotations;
}

export const NO_ANNOTATIONS: Annotations = annotationsOf({});
