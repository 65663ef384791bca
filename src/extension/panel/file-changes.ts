import * as vscode from "vscode";

const DELAY_MS = 500;

/** Calls back shortly after a file of the workspace has changed, or the window has the focus again. `onTyping` says whose unsaved edits count. */
export function onFilesChanged(
  callback: () => void,
  onTyping: (document: vscode.TextDocument) => boolean,
): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  // Not restarted by further changes, so that a log that never rests cannot put it off for ever.
  const soon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      callback();
    }, DELAY_MS);
  };
  const watcher = vscode.workspace.createFileSystemWatcher("**/*");
  return vscode.Disposable.from(
    watcher,
    watcher.onDidChange(soon),
    watcher.onDidCreate(soon),
    watcher.onDidDelete(soon),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) => /^(file|untitled)$/.test(document.uri.scheme) && onTyping(document) && soon(),
    ),
    vscode.workspace.onDidSaveTextDocument(soon),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && soon()),
    { dispose: () => clearTimeout(timer) },
  );
}
