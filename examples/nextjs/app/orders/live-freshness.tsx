"use client";

import { FreshnessProvider, type FreshnessProviderProps } from "freshness-kit";
import { useRouter } from "next/navigation";
import { startTransition, useEffect, useState } from "react";

export function LiveFreshness(props: FreshnessProviderProps) {
  const router = useRouter();
  const [onDrawn, setOnDrawn] = useState<() => void>();
  useEffect(() => onDrawn?.(), [onDrawn]);

  // router.refresh() returns at once, but the badge must wait until the new data is drawn.
  const refresh = () =>
    new Promise<void>((resolve) =>
      startTransition(() => {
        router.refresh();
        setOnDrawn(() => resolve);
      }),
    );

  return <FreshnessProvider endpoint="/api/freshness" onNewData={refresh} {...props} />;
}
