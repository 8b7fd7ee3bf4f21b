import type { Preview } from "@storybook/react-vite";
import "../../packages/react/styles.css";
import "./preview.css";

export default {
  tags: ["autodocs"],
  parameters: { layout: "fullscreen", controls: { expanded: true } },
  globalTypes: {
    theme: {
      description: "The app's theme",
      toolbar: { icon: "contrast", items: ["light", "dark"], dynamicTitle: true },
    },
  },
  initialGlobals: { theme: "light" },
  decorators: [
    (Story, { globals }) => (
      <div className={`app ${globals.theme}`}>
        <Story />
      </div>
    ),
  ],
} satisfies Preview;
