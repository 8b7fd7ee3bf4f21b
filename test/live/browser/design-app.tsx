import * as Dialog from "@radix-ui/react-dialog";
import { createRoot } from "react-dom/client";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import {
  FreshnessBadge,
  FreshnessProvider,
  FreshnessTable,
  StaleBanner,
} from "../../../packages/react/index.js";

const snapshot = fakeSnapshot({
  fresh: { owner: "data-eng", notice: { text: "Maintenance", url: "/", until: "2999-01-01" } },
  warning: { groups: { eu: "150m" } },
  stale: "stale",
  unknown: "unknown",
  paused: "paused",
  waiting: "first-load",
});

/** As in shadcn/ui: a span that passes on its props. */
const Badge = (props) => <span {...props} />;

createRoot(document.querySelector("main")).render(
  <FreshnessProvider snapshot={snapshot}>
    <FreshnessBadge id="all" />
    {snapshot.sources.map(({ id }) => (
      <StaleBanner key={id} sources={id} dismissible />
    ))}
    <FreshnessTable />
    <FreshnessBadge id="hidden" className="hidden" />
    <FreshnessBadge id="square" className="rounded-none p-4" />
    <Dialog.Root>
      <Dialog.Trigger>Open the report</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed top-1/2 left-1/2 -translate-1/2 overflow-hidden bg-white p-4"
        >
          <Dialog.Title>Report</Dialog.Title>
          <FreshnessBadge id="ours" />
          <FreshnessBadge id="own" asChild>
            <Badge className="px-1 data-[status=stale]:italic" />
          </FreshnessBadge>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  </FreshnessProvider>,
);
