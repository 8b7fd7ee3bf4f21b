import { createHandler } from "freshness-kit/server";
import { freshness } from "../freshness.server";
import type { Route } from "./+types/freshness";

const handler = createHandler(freshness, { public: true });

export const loader = ({ request }: Route.LoaderArgs) => handler(request);
