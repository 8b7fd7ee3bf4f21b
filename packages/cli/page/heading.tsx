import { useEffect, type ReactElement, type ReactNode } from "react";
import { useSummary } from "../../react/shared.js";
import { Link } from "./address.js";
import { hasToken, signOut } from "./token.js";

const TITLE_WORDS: Record<string, string> = { warning: "late", stale: "stale", unknown: "unknown" };

interface HeadingProps {
  title: string;
  /** The id of the source whose status goes into the tab's title. */
  worst?: string | null;
  /** The screens above this one, the highest first. */
  above?: { name: string; href: string }[];
  children?: ReactNode;
}

export function Heading({ title, worst, above = [], children }: HeadingProps): ReactElement {
  const { state } = useSummary(worst ?? []);
  const word = worst && TITLE_WORDS[state];
  useEffect(() => {
    document.title = word ? `${title} (${word})` : title;
  }, [title, word]);
  return (
    <header>
      {above.length > 0 && (
        <nav aria-label="Breadcrumb">
          {above.map(({ name, href }) => (
            <Link key={href} href={href}>
              {name}
            </Link>
          ))}
        </nav>
      )}
      <h1 tabIndex={-1}>{title}</h1>
      {children}
      {hasToken() && (
        <button className="fk-button" onClick={signOut}>
          Sign out
        </button>
      )}
    </header>
  );
}
