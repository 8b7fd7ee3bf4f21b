export const numberText = (count: number): string => count.toLocaleString("en-GB");

export function counted(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function costText(costMs: number | null | undefined): string | null {
  if (costMs == null) return null;
  if (costMs < 1) return "under 1 ms";
  return costMs < 1000 ? `${Math.round(costMs)} ms` : `${(costMs / 1000).toFixed(1)} s`;
}
