import { useRef, useState, type ReactElement } from "react";
import { NoticeText } from "../../react/shared.js";
import type { HeldNotice, Overview, SourceScreen } from "./data.js";
import { NoticeForm } from "./notice-form.js";

interface NoticesProps {
  screen: SourceScreen;
  needs: Overview["noticesNeed"];
  onChange: () => Promise<void>;
}

function Held({ held, isPerTenant }: { held: HeldNotice; isPerTenant: boolean }) {
  const notes = [
    isPerTenant && (held.tenant === null ? "For all tenants." : "For this tenant alone."),
    held.isMuting && "Alerts are held back while it lasts.",
  ].filter(Boolean);
  return (
    <p className="held">
      <NoticeText notice={held.notice} /> <span className="muted">{notes.join(" ")}</span>
    </p>
  );
}

/** What the source's readers are told, and the way to tell them. */
export function Notices({ screen, needs, onChange }: NoticesProps): ReactElement {
  const { id: source, tenant, isPerTenant, notices } = screen;
  const [action, setAction] = useState<"set" | "end">();
  const firstButton = useRef<HTMLButtonElement>(null);
  const own = notices.find((held) => held.tenant === tenant);
  const audience = isPerTenant && (tenant === null ? "to all tenants" : "to this tenant");

  async function close(hasChanged: boolean) {
    if (hasChanged) await onChange();
    setAction(undefined);
    firstButton.current?.focus();
  }
  const toggle = (next: "set" | "end") => ({
    className: "fk-button",
    "aria-expanded": action === next,
    onClick: () => setAction(action === next ? undefined : next),
  });

  return (
    <section className="card notices" aria-labelledby="notice">
      <div className="toolbar">
        <h2 id="notice">
          Notice <span className="muted">{audience || "to readers"}</span>
        </h2>
        {needs ? (
          <p className="muted">
            To write one here, set <code>{needs}</code> in the config.
          </p>
        ) : (
          <div className="buttons">
            <button ref={firstButton} {...toggle("set")}>
              {own ? "Change" : "Write a notice"}
            </button>
            {own && <button {...toggle("end")}>End</button>}
          </div>
        )}
      </div>
      <div aria-live="polite">
        {notices.map((held) => (
          <Held key={JSON.stringify(held.tenant)} held={held} isPerTenant={isPerTenant} />
        ))}
      </div>
      {action && (
        <NoticeForm
          key={action}
          whose={{ source, tenant, isPerTenant }}
          action={action}
          held={own}
          onClose={close}
        />
      )}
    </section>
  );
}
