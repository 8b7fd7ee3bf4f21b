import type { ReactNode } from "react";
import "freshness-kit/styles.css";

export const metadata = { title: "Sales" };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <head>
        {/* Not in metadata: a refresh redraws that, and the browser then asks for /favicon.ico. */}
        <link rel="icon" href="data:," />
      </head>
      <body style={{ fontFamily: "system-ui" }}>{children}</body>
    </html>
  );
}
