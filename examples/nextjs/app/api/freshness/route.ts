import { createHandler } from "freshness-kit/server";
import { freshness } from "@/lib/freshness";

export const GET = createHandler(freshness, { public: true });
