import { useRef, useState, type ReactElement } from "react";
import type { Embeddable, Overview } from "./data.js";

/** The heading, the details' buttons, and the details of up to three sources. More scroll. */
const frameHeight = (sourceCount: number): number => 190 + 110 * Math.min(3, sourceCount);

function Snippet({ name, purpose, code }: { name: string; purpose: string; code: string }) {
  const [result, setResult] = useState("");
  const ref = useRef<HTMLElement>(null);
  async function copy() {
    try {
      await navigator.clipboard.writeText(code);
      setResult("Copied");
    } catch {
      // Browsers give no clipboard to a page on plain HTTP, as on a company's own network.
      if (ref.current) getSelection()?.selectAllChildren(ref.current);
      setResult("Selected: press Ctrl+C or ⌘C");
    }
  }
  return (
    <div className="snippet">
      <div className="toolbar">
        <h3>
          {name} <span className="muted">{purpose}</span>
        </h3>
        <output className="muted">{result}</output>
        <button
          className="fk-button"
          aria-label={`Copy ${name.toLowerCase()}`}
          onClick={copy}
          onBlur={() => setResult("")}
        >
          Copy
        </button>
      </div>
      <code ref={ref}>{code}</code>
    </div>
  );
}

function FrameAndImage({ path, baseUrl, token, sourceCount }: Embeddable) {
  const urlOf = (form: string) =>
    new URL(`${path}/${form}${token ? `?token=${token}` : ""}`, baseUrl ?? location.href).href;
  return (
    <>
      {token && (
        <p className="muted">The token in these opens this one frame and image, no more.</p>
      )}
      <Snippet
        name="Frame"
        purpose="live, for BI tools"
        code={`<iframe src="${urlOf("embed")}" title="Data freshness" width="100%" height="${frameHeight(sourceCount)}" style="border:0"></iframe>`}
      />
      <Snippet
        name="Image"
        purpose="for wikis and READMEs"
        code={`<img src="${urlOf("badge.svg")}" alt="Data freshness">`}
      />
    </>
  );
}

/** How to put the freshness of a dashboard or a source into a BI tool or a wiki. */
export function Snippets({ embed }: { embed: NonNullable<Overview["embed"]> }): ReactElement {
  return (
    <section className="card" aria-labelledby="snippets">
      <h2 id="snippets">Show this elsewhere</h2>
      {"path" in embed ? (
        <FrameAndImage {...embed} />
      ) : (
        <p className="muted">
          {embed.perTenantSource} is per tenant, and a frame or an image shows no tenant’s data.
          Each shared source has snippets of its own.
        </p>
      )}
    </section>
  );
}
