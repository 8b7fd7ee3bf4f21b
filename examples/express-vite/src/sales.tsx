import { FreshnessProvider, StaleBanner, type Fetcher } from "freshness-kit";
import { useState } from "react";
import { workspaceOf } from "../server/session";
import { Chart } from "./chart";
import "./styles.css";

export function Sales({ fetcher }: { fetcher?: Fetcher }) {
  const [workspace, setWorkspace] = useState(workspaceOf(document.cookie));
  function switchTo(next: string) {
    document.cookie = `workspace=${next}`;
    setWorkspace(next);
  }

  return (
    <FreshnessProvider endpoint="/api/freshness" fetcher={fetcher} tenant={workspace}>
      <main className="mx-auto grid max-w-5xl gap-6 p-6">
        <header className="flex items-center justify-between">
          <h1 className="text-2xl font-semibold">Sales</h1>
          <select
            aria-label="Workspace"
            className="rounded-md border border-border bg-card px-3 py-1.5 text-sm"
            value={workspace}
            onChange={(event) => switchTo(event.target.value)}
          >
            <option value="acme">Acme</option>
            <option value="globex">Globex</option>
          </select>
        </header>
        <StaleBanner />
        <div className="grid gap-4 md:grid-cols-3">
          {["region", "product", "channel"].map((by) => (
            <Chart key={by} by={by} workspace={workspace} />
          ))}
        </div>
      </main>
    </FreshnessProvider>
  );
}
