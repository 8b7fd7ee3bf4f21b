import { index, route, type RouteConfig } from "@react-router/dev/routes";

export default [
  index("routes/sales.tsx"),
  route("api/freshness/*", "routes/freshness.ts"),
] satisfies RouteConfig;
