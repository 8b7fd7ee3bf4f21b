import { limits } from "./suite/engine.js";

export function identityOf(database): Promise<string> {
  return database.identify((sql) => database.query(sql, limits()));
}
