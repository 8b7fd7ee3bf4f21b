import { createFreshness } from "../../dist/server/index.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** Of ten sources, four are minutes old, four hours and two days. */
const BANDS = [
  ...Array.from({ length: 4 }, () => [MINUTE, HOUR]),
  ...Array.from({ length: 4 }, () => [HOUR, 24 * HOUR]),
  ...Array.from({ length: 2 }, () => [24 * HOUR, 30 * 24 * HOUR]),
];

/** An instance with one dashboard, `all`, of sources whose ages are spread over the bands. */
export function mixedAges(count = 20) {
  const nowMs = Date.now();
  const sources = Object.fromEntries(
    Array.from({ length: count }, (_, at) => {
      const [fromMs, toMs] = BANDS[at % BANDS.length];
      const asOf = new Date(nowMs - fromMs - ((at * 0.618034) % 1) * (toMs - fromMs));
      return [`table_${at}`, { sla: "2h", read: () => asOf }];
    }),
  );
  return createFreshness({ sources, dashboards: { all: Object.keys(sources) } });
}
