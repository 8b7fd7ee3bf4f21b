import type { ReactNode } from "react";

export function Card({
  title,
  action,
  children,
}: Record<"title" | "action" | "children", ReactNode>) {
  return (
    <section className="h-full rounded-lg border border-border bg-card p-5 shadow-sm">
      <header className="mb-4 flex flex-wrap items-center justify-between gap-2">
        <h2 className="font-semibold">{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}
