import { StrictMode, useEffect, useState } from "react";
import { hydrateRoot } from "react-dom/client";
import "../../../packages/react/styles.css";
import { App } from "./app.js";

function Client() {
  useEffect(() => document.body.classList.add("hydrated"), []);
  const [props, setProps] = useState(() => JSON.parse(document.body.dataset.props!));
  useEffect(() => void Object.assign(window, { setProps }), []);
  return <App {...props} />;
}

// For a browser whose console the test cannot read.
const complaints: string[] = [];
const logError = console.error;
console.error = (...parts) => {
  complaints.push(parts.join(" "));
  logError(...parts);
};
addEventListener("error", ({ message }) => complaints.push(message));
addEventListener("unhandledrejection", ({ reason }) => complaints.push(String(reason)));
Object.assign(window, { complaints });

// For a tab that Playwright does not drive.
if (location.hash === "#report") {
  setInterval(() => {
    const { status } = document.querySelector<HTMLElement>("#badge")!.dataset;
    void fetch(`/report?${document.visibilityState},${status}`);
  }, 200);
}

hydrateRoot(
  document.querySelector("main")!,
  <StrictMode>
    <Client />
  </StrictMode>,
);
