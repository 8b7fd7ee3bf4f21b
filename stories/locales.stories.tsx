import type { Meta, StoryObj } from "@storybook/react-vite";
import { ar, de, es, fr, ja, pt, zh } from "../packages/locales/index.js";
import {
  FreshnessBadge,
  FreshnessProvider,
  FreshnessTable,
  FreshnessTile,
  FreshnessTimeline,
  StaleBanner,
  type FreshnessProviderProps,
} from "../packages/react/index.js";
import { loadPaymentsHistory } from "./histories.js";
import { answering, snapshotOf, STATUS_IDS } from "./snapshots.js";

const snapshot = snapshotOf([
  ...STATUS_IDS,
  "returns",
  "tickets",
  "disputes",
  "sales",
  "revenue",
  "reviews",
  "accounts",
]);
const fetcher = answering(snapshot);

type Args = Pick<FreshnessProviderProps, "locale" | "timeZone" | "messages" | "exact">;

/**
 * `freshness-kit/locales` has every message and reason, translated by a language model. Labels,
 * owners and notices are the app's own text.
 *
 * ```tsx
 * import { de } from "freshness-kit/locales";
 *
 * <FreshnessProvider locale="de" messages={de}>…</FreshnessProvider>
 * ```
 */
export default {
  title: "Locales",
  args: { exact: false },
  argTypes: {
    locale: { description: "The language of ages, dates and numbers, as a BCP 47 tag." },
    timeZone: { description: "The IANA zone of exact times. By default the viewer's." },
    exact: { description: "Writes the exact time in place of every age." },
    messages: { description: "The words around them.", control: false },
  },
  render: (args, { parameters: { lang, dir } }) => (
    <div className="stack" lang={lang} dir={dir}>
      <FreshnessProvider snapshot={snapshot} fetcher={fetcher} {...args}>
        <div className="row">
          <FreshnessBadge />
        </div>
        <StaleBanner dismissible />
        <div className="tiles">
          <FreshnessTile className="card" sources="inventory">
            Inventory
            <p>912</p>
          </FreshnessTile>
        </div>
        <FreshnessTable pageSize={4} />
        <FreshnessTimeline source="payments" loadHistory={loadPaymentsHistory} />
      </FreshnessProvider>
    </div>
  ),
} satisfies Meta<Args>;

type Story = StoryObj<Args>;

const inLanguage = (lang: string, messages: Args["messages"], timeZone: string): Story => ({
  args: { locale: lang, messages, timeZone },
  parameters: { lang, dir: messages === ar ? "rtl" : "ltr" },
});

export const German = inLanguage("de", de, "Europe/Berlin");
export const French = inLanguage("fr", fr, "Europe/Paris");
export const Spanish = inLanguage("es", es, "Europe/Madrid");
export const Portuguese = inLanguage("pt-BR", pt, "America/Sao_Paulo");
export const Japanese = inLanguage("ja", ja, "Asia/Tokyo");
export const Chinese = inLanguage("zh-CN", zh, "Asia/Shanghai");

/** The app sets `dir="rtl"`, and the components follow. */
export const Arabic = inLanguage("ar-EG", ar, "Africa/Cairo");
