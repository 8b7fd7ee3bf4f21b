import type { Store } from "./store.js";
import { changedSince, createView, describe, viewOf } from "./view.js";

/** Tells screen readers when a source changes status, until the returned function is called. */
export function startAnnouncing(store: Store): () => void {
  // Mounted empty, and apart from badges and banners, whose text changes with every tick.
  const region = document.createElement("div");
  region.ariaLive = "polite";
  region.style.cssText = "position:fixed;clip-path:inset(50%)";
  document.body.append(region);

  let before = viewOf(store);
  const unsubscribe = store.subscribe(() => {
    const view = viewOf(store);
    const news = changedSince(before, view, (status, was) => status !== was);
    before = view;
    if (news)
      region.textContent = `${news.source.label}: ${describe(store, createView(store, [news]))}`;
  });

  return () => {
    unsubscribe();
    region.remove();
  };
}
