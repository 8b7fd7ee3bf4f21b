import "@github/relative-time-element";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import "../../dist/react/styles.css";
import { contenders } from "./contenders.jsx";

const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

window.fetchSnapshot = async (endpoint) => {
  window.snapshot = await (await fetch(`${endpoint}?dashboard=all`)).json();
};

/** Resolves once the badges are painted, unless hidden, and their effects have run. */
window.mount = async (name, { count, endpoint, hidden = false }) => {
  const main = document.body.appendChild(Object.assign(document.createElement("main"), { hidden }));
  const root = createRoot(main);
  // Inside an element, since React places a root's own children one by one, which is far slower.
  flushSync(() => root.render(<div>{contenders[name](window.snapshot, count, endpoint)}</div>));
  await frame();
  await frame();
  return main.firstChild.childElementCount;
};
