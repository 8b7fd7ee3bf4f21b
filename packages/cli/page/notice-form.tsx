import { useEffect, useRef, useState, type FormEvent, type ReactElement } from "react";
import { isSafeLink } from "../../core/shared.js";
import { useNowMs } from "../../react/shared.js";
import type { HeldNotice } from "./data.js";
import { TOKEN_INPUT } from "./sign-in.js";
import { writeNotice, type NoticeFields, type NoticeWrite } from "./write-notice.js";

/** It is never stored, since anyone at this browser could then write. A reload forgets it. */
const remembered = { writeToken: "" };

/** As a `datetime-local` input holds it: in the viewer's zone, to the minute. */
function toLocalInput(iso: string | null | undefined): string {
  if (!iso) return "";
  const at = new Date(iso);
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function noticeIn(form: FormData): NoticeFields {
  const text = (name: string) => (form.get(name) as string).trim() || undefined;
  const instant = (name: string) => text(name) && new Date(text(name) ?? "").toISOString();
  return {
    text: text("text") ?? "",
    url: text("url"),
    from: instant("from"),
    until: instant("until"),
    mute: form.has("mute"),
  };
}

/** The server checks the same, and answers in the API's terms. */
function mistakeIn({ text, url, from, until, mute }: NoticeFields, nowMs: number): string | null {
  if (!text) return "Write what readers should know.";
  if (url && (!isSafeLink(url) || /\s/.test(url))) {
    return "Start the link with https://, and leave out spaces.";
  }
  if (!until && from) return "Planned work needs an end. Fill in Until.";
  if (!until) return mute ? "Alerts can only be held back until an end. Fill in Until." : null;
  if (Date.parse(until) <= nowMs) return "The end has already passed. Choose a later time.";
  return from && from >= until ? "The end must come after the start." : null;
}

function Fields({ held }: { held: HeldNotice | undefined }) {
  const { text, url, from, until } = held?.notice ?? {};
  return (
    <>
      <label className="whole">
        What readers should know
        <textarea name="text" required maxLength={500} rows={2} defaultValue={text} />
      </label>
      <label>
        Link (optional)
        <input name="url" inputMode="url" defaultValue={url ?? ""} />
      </label>
      <label>
        From (for planned work)
        <input name="from" type="datetime-local" defaultValue={toLocalInput(from)} />
      </label>
      <label>
        Until
        <input name="until" type="datetime-local" defaultValue={toLocalInput(until)} />
      </label>
      <p className="whole muted">
        Times are in {new Intl.DateTimeFormat().resolvedOptions().timeZone}. A notice with no end
        lasts until the incident is over.
      </p>
      <label className="whole tick">
        <input name="mute" type="checkbox" defaultChecked={held?.isMuting} />
        Hold alerts back until its end
      </label>
    </>
  );
}

interface NoticeFormProps {
  whose: Pick<NoticeWrite, "source" | "tenant" | "isPerTenant">;
  action: "set" | "end";
  /** The notice that this one replaces. */
  held: HeldNotice | undefined;
  onClose: (hasChanged: boolean) => Promise<void>;
}

export function NoticeForm({ whose, action, held, onClose }: NoticeFormProps): ReactElement {
  const [error, setError] = useState<string | null>(null);
  const [isSending, setIsSending] = useState(false);
  const nowMs = useNowMs();
  const ref = useRef<HTMLFormElement>(null);
  useEffect(() => ref.current?.querySelector<HTMLElement>("textarea, input")?.focus(), []);

  // Not a form action, which would clear what was typed when the server refuses it.
  async function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isSending) return;
    const form = new FormData(event.currentTarget);
    const writeToken = (form.get("writeToken") as string).trim();
    setIsSending(true);
    const notice = action === "set" ? noticeIn(form) : null;
    const refusal =
      (notice && mistakeIn(notice, nowMs)) ?? (await writeNotice({ ...whose, writeToken, notice }));
    setError(refusal);
    if (!refusal) {
      Object.assign(remembered, { writeToken });
      await onClose(true);
    }
    setIsSending(false);
  }

  return (
    <form ref={ref} className="fields" onSubmit={submit}>
      {action === "set" && <Fields held={held} />}
      <label>
        Write token
        <input
          name="writeToken"
          autoComplete="off"
          {...TOKEN_INPUT}
          defaultValue={remembered.writeToken}
        />
      </label>
      <div className="buttons">
        <button className="fk-button primary" aria-disabled={isSending}>
          {action === "set" ? "Publish" : "End the notice"}
        </button>
        <button type="button" className="fk-button" onClick={() => onClose(false)}>
          Cancel
        </button>
      </div>
      {error && (
        <p className="whole fk-tone error" data-status="stale" role="alert">
          {error}
        </p>
      )}
    </form>
  );
}
