import type { Preview } from "@storybook/react-vite";
import "../../packages/react/styles.css";
import "./preview.css";
import { describeProps } from "./prop-docs.js";

export default {
  tags: ["autodocs"],
  argTypesEnhancers: [describeProps],
  parameters: { layout: "fullscreen", controls: { expanded: true } },
  globalTypes: {
    theme: {
      description: "The app's theme",
      toolbar: { icon: "contrast", items: ["light", "dark"], dynamicTitle: true },
    },
  },
  initialGlobals: { theme: "light" },
  decorators: [
    (Story, { globals, id }) => (
      <div className={`app ${globals.theme}`} data-story={id}>
        <Story />
      </div>
    ),
  ],
} satisfies Preview;
