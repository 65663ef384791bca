import { createHash } from "node:crypto";
import { parse } from "node:path/posix";
import * as vscode from "vscode";

const SCHEME = "cross-review";

/** Read-only documents that are on no disk: reviewed versions of files, reports and dry runs. */
export class Documents implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly resources = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) =>
        this.texts.get(query) ?? "This text is gone. Open it again from Cross Review.",
    }),
  );

  /** The ending of `name` decides the language. */
  add(name: string, text: string): vscode.Uri {
    const query = createHash("sha256").update(text).digest("hex").slice(0, 16);
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name.replace(/^\/+/, "")}`, query });
  }

  /** One side of a reviewed change. */
  version(path: string, side: "old" | "new", text: string): vscode.Uri {
    const { dir, name, ext } = parse(path);
    return this.add(`${dir}/${name} (${side === "old" ? "before the change" : "as reviewed"})${ext}`, text);
  }

  async preview(title: string, markdown: string): Promise<void> {
    await vscode.commands.executeCommand("markdown.showPreview", this.add(`${title}.md`, `# ${title}\n\n${markdown}`));
  }

  dispose(): void {
    this.resources.dispose();
  }
}
