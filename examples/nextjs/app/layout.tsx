import type { ReactNode } from "react";
import "freshness-kit/styles.css";

export const metadata = { title: "Sales", icons: "data:," };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body style={{ fontFamily: "system-ui" }}>{children}</body>
    </html>
  );
}
