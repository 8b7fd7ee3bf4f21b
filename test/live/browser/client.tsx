import { StrictMode, useEffect } from "react";
import { hydrateRoot } from "react-dom/client";
import "../../../packages/react/styles.css";
import { App } from "./app.js";

function Client() {
  useEffect(() => document.body.classList.add("hydrated"), []);
  return <App {...JSON.parse(document.body.dataset.props!)} />;
}

hydrateRoot(
  document.querySelector("main")!,
  <StrictMode>
    <Client />
  </StrictMode>,
);
