import {
  FreshnessBadge,
  FreshnessTile,
  StaleBanner,
  useFreshness,
} from "../packages/react/index.js";

const FIGURES = ["12,480", "3,912", "86,240", "214", "38"];

/** A page with a card for each of the provider's sources. */
export function Dashboard() {
  const { sources } = useFreshness();
  return (
    <>
      <div className="row">
        <FreshnessBadge />
      </div>
      <StaleBanner dismissible />
      <div className="row">
        {sources.map(({ id, label, asOf }, index) => (
          <FreshnessTile key={id} sources={id} className="card">
            {label}
            <p>{asOf ? FIGURES[index] : "–"}</p>
          </FreshnessTile>
        ))}
      </div>
    </>
  );
}
