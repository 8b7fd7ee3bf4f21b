import { Links, Outlet, Scripts } from "react-router";
import "freshness-kit/styles.css";

export default function Root() {
  return (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Sales</title>
        <link rel="icon" href="data:," />
        <Links />
      </head>
      <body style={{ fontFamily: "system-ui" }}>
        <Outlet />
        <Scripts />
      </body>
    </html>
  );
}
