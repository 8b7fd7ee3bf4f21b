export const ID_RULE = "an id has 1 to 200 characters, no comma and no space at either end";

/** Ids travel in comma-separated lists and in URL paths. */
export function isId(id: string): boolean {
  return id.length <= 200 && id === id.trim() && /^[^,\p{Cc}\p{Cs}]+$/u.test(id);
}

/** The id for a table whose name nobody here chose. */
export function toId(name: string): string {
  return name.slice(0, 200).replace(/^\s|[,\p{Cc}\p{Cs}]|\s$/gu, "_");
}
