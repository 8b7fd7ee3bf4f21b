import { FreshnessBadge, FreshnessProvider, StaleBanner } from "freshness-kit";
import "freshness-kit/styles.css";
import { connection } from "next/server";
import { Suspense } from "react";
import { freshness } from "@/lib/freshness";

export default function Page() {
  return (
    <Suspense fallback="Loading…">
      <Sales />
    </Suspense>
  );
}

async function Sales() {
  await connection(); // Render for each request, never at build time.
  const snapshot = await freshness.load({ dashboard: "sales" });
  return (
    <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness">
      <StaleBanner />
      <FreshnessBadge /> {/* Updated 4 minutes ago */}
    </FreshnessProvider>
  );
}
