import { useState, type ReactElement } from "react";
import { rememberToken } from "./token.js";

/** Tokens are ASCII without spaces, and anything else could not be sent in a header. */
export const TOKEN_PATTERN = String.raw`\s*[!-~]+\s*`;

export function SignIn({ onToken }: { onToken: () => Promise<void> }): ReactElement {
  const [wasTried, setWasTried] = useState(false);
  async function submit(form: FormData) {
    rememberToken((form.get("token") as string).trim());
    await onToken();
    setWasTried(true);
  }
  return (
    <main>
      <form className="card sign-in" action={submit}>
        <h1>Data freshness</h1>
        <label>
          Read token
          <input
            name="token"
            type="password"
            autoComplete="current-password"
            required
            pattern={TOKEN_PATTERN}
          />
        </label>
        {wasTried && <p role="alert">That is not the read token.</p>}
        <button className="fk-button primary">Open</button>
      </form>
    </main>
  );
}
