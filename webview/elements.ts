import "@vscode-elements/elements/dist/vscode-button/index.js";

declare module "preact" {
  namespace JSX {
    interface IntrinsicElements {
      "vscode-button": { secondary: boolean; onClick(): void; children: ComponentChildren };
    }
  }
}
