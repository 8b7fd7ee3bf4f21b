import type { ComponentProps } from "react";

export function Badge({ className = "", ...props }: ComponentProps<"span">) {
  return (
    <span
      className={`inline-flex w-fit items-center rounded-md border border-border px-2 py-0.5 text-xs font-medium ${className}`}
      {...props}
    />
  );
}
