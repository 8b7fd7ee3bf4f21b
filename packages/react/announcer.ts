import { changedSince, type Client } from "../client/index.js";

/** Tells screen readers when a source changes state, until the returned function is called. */
export function startAnnouncing(client: Client): () => void {
  // Mounted empty, and apart from badges and banners, whose text changes with every tick.
  const region = document.createElement("div");
  region.ariaLive = "polite";
  region.style.cssText = "position:fixed;clip-path:inset(50%)";
  document.body.append(region);

  let before = client.getPage().summarize();
  const unsubscribe = client.subscribe(() => {
    const summary = client.getPage().summarize();
    const news = changedSince(before, summary, (verdict, was) => verdict.state !== was.state);
    before = summary;
    if (news) region.textContent = `${news.source.label}: ${news.label.text}`;
  });

  return () => {
    unsubscribe();
    region.remove();
  };
}
