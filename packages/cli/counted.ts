export const numberText = (count: number): string => count.toLocaleString("en-GB");

export function counted(count: number, noun: string): string {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}
