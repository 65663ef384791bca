import "@vscode-elements/elements/dist/vscode-badge/index.js";
import "@vscode-elements/elements/dist/vscode-button/index.js";
import "@vscode-elements/elements/dist/vscode-collapsible/index.js";
import type { ComponentChildren } from "preact";

type Tag<Own> = Own & {
  children?: ComponentChildren;
  class?: string;
  key?: string;
  slot?: string;
  onClick?: () => void;
};

declare module "preact" {
  namespace JSX {
    interface IntrinsicElements {
      "vscode-badge": Tag<{ variant?: "counter" }>;
      "vscode-button": Tag<{ secondary?: boolean; icon?: string }>;
      "vscode-collapsible": Tag<{ heading: string; open?: boolean }>;
    }
  }
}
