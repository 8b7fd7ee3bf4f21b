"use client";

import { FreshnessProvider, type FreshnessProviderProps } from "freshness-kit";
import { useRouter } from "next/navigation";

export function LiveFreshness(props: FreshnessProviderProps) {
  const router = useRouter();
  return (
    <FreshnessProvider endpoint="/api/freshness" onNewData={() => router.refresh()} {...props} />
  );
}
