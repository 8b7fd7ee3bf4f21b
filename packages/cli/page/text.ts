export function costText(costMs: number | null | undefined): string | null {
  if (costMs == null) return null;
  if (costMs < 1) return "under 1 ms";
  return costMs < 1000 ? `${Math.round(costMs)} ms` : `${(costMs / 1000).toFixed(1)} s`;
}
