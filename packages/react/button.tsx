import type { ReactElement } from "react";

/** A button of the banner or the details. */
export function Button(props: { onClick: () => unknown; children: string }): ReactElement {
  return <button type="button" className="fk-button" {...props} />;
}

export const reloadPage = (): void => location.reload();
