// What the status page of `serve` may use beside the public names, which are in index.ts.
export { lengthInWords } from "./length.js";
export { NoticeText } from "./notice.js";
export { Pager } from "./table/pager.js";
export { notFreshSince } from "./table/row.js";
export { IncidentItem } from "./timeline/incident.js";
export { RangeChoice } from "./timeline/range-choice.js";
export { useClient, useNowMs, usePage, useSummary, useWords } from "./use-page.js";
