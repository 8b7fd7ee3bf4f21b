import type { NextConfig } from "next";

export default { cacheComponents: false } satisfies NextConfig;
