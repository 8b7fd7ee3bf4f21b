import { StrictMode } from "react";
import { hydrateRoot } from "react-dom/client";
import { App, type PageData } from "./app";
import "freshness-kit/styles.css";
import "./styles.css";

const data: PageData = JSON.parse(document.getElementById("data")!.textContent);

hydrateRoot(
  document.getElementById("app")!,
  <StrictMode>
    <App {...data} />
  </StrictMode>,
);
