import { FreshnessBadge, FreshnessProvider, StaleBanner } from "../../../packages/react/index.js";

/** The page under test, drawn by the server and hydrated by the browser. */
export function App({ asOf, ...props }) {
  return (
    <FreshnessProvider {...props}>
      <StaleBanner />
      <div style={{ overflow: "hidden", height: 40, transform: "scale(1)" }}>
        <p style={{ margin: 0 }}>
          <FreshnessBadge id="badge" />
        </p>
      </div>
      {asOf && <FreshnessBadge id="lone" asOf={asOf} sla="2h" />}
      <div style={{ position: "fixed", right: 0, bottom: 0 }}>
        <FreshnessBadge id="corner" compact />
      </div>
    </FreshnessProvider>
  );
}
