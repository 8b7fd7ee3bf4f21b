import type { ReactElement } from "react";
import type { Store } from "./store.js";
import { say } from "./wording.js";

/** A button of the banner or the details. */
export function action(
  store: Store,
  name: "reload" | "dismiss" | "refresh",
  onClick: () => unknown,
): ReactElement {
  return (
    <button type="button" onClick={onClick}>
      {say(store, name)}
    </button>
  );
}

export const reloadPage = (): void => location.reload();
