import type { ReactElement } from "react";
import { refusedTokens, tryToken } from "./token.js";

export const OLD_LINK = "The token in this link is no longer valid";

/** Tokens are ASCII without spaces, and anything else could not be sent in a header. */
export const TOKEN_INPUT = {
  type: "password",
  required: true,
  pattern: String.raw`\s*[!-~]+\s*`,
  title: "A token has no spaces or accents.",
};

function refusalText(): string | null {
  if (refusedTokens.has("form")) return "That is not the read token.";
  if (refusedTokens.has("link")) return `${OLD_LINK}. Enter the current one.`;
  return refusedTokens.has("storage") ? "The read token has changed. Enter the new one." : null;
}

export function SignIn({ onToken }: { onToken: () => Promise<void> }): ReactElement {
  function submit(form: FormData) {
    tryToken((form.get("token") as string).trim());
    return onToken();
  }
  const refusal = refusalText();
  return (
    <main>
      <form className="card sign-in" action={submit}>
        <h1>Data freshness</h1>
        <label>
          Read token
          <input name="token" autoComplete="current-password" {...TOKEN_INPUT} />
        </label>
        {refusal && <p role="alert">{refusal}</p>}
        <button className="fk-button primary">Open</button>
      </form>
    </main>
  );
}
