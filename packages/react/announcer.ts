import type { Store } from "./store.js";
import { describe } from "./view.js";

/** Tells screen readers when a source changes status, until the returned function is called. */
export function startAnnouncing(store: Store): () => void {
  // Mounted empty, and apart from badges and banners, whose text changes with every tick.
  const region = document.body.appendChild(document.createElement("div"));
  region.setAttribute("aria-live", "polite");
  region.style.cssText = "position:fixed;top:0;width:1px;height:1px;overflow:hidden;opacity:0";
  const heard = new Map<string, string>();

  const unsubscribe = store.subscribe(() => {
    const { frame } = store;
    const changed: string[] = [];
    for (const { id, status, hasSla } of frame.view().judged) {
      if (hasSla && status !== (heard.get(id) ?? status)) changed.push(id);
      heard.set(id, status);
    }
    const view = frame.view(changed);
    if (view.shown) region.textContent = `${view.shown.source.label}: ${describe(view, frame)}`;
  });
  store.tick();

  return () => {
    unsubscribe();
    region.remove();
  };
}
