/**
 * A short name for a JSON value, the same in every process and runtime. It tells values apart
 * (64 bits, as two FNV-1a lanes), and hides nothing from someone who can guess them.
 */
export function fingerprint(value: unknown): string {
  const text = JSON.stringify(value);
  let [high, low] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x01000193);
    low = Math.imul(low ^ text.charCodeAt(at) ^ (high >>> 16), 0x5bd1e995);
  }
  return [high, low].map((lane) => (lane >>> 0).toString(36).padStart(7, "0")).join("");
}
