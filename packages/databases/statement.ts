/** Of a statement of our own. Drivers answer a write in many ways, and some need another call for it. */
export function givesRows(sql: string): boolean {
  const isWrite = /^\s*(CREATE|ALTER|DROP|INSERT|UPDATE|DELETE|MERGE|LOCK|SET)\b/i.test(sql);
  return !isWrite || /\bRETURNING [\w\s,]+$/.test(sql);
}
