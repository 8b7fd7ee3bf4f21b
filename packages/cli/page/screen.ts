import type { Address, Overview } from "./data.js";

export interface ScreenProps<Screen> {
  screen: Screen;
  overview: Overview;
  /** The address that the overview is for. */
  shown: Address;
  /** The browser's address, which controls follow at once. */
  address: Address;
  /** The last request failed. */
  isDown: boolean;
  reload: () => Promise<void>;
}
