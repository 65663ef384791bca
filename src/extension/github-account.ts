import * as vscode from "vscode";
import type { GitHubAccount } from "../engine";

/** The one that reads private repositories. Other extensions ask for it too, so that one sign-in serves all. */
const SCOPES = ["repo"];

/** The sign-in follows a workspace's value too, and nothing in a repository may choose where a token goes. */
function enterpriseUrl(): string | undefined {
  const settings = vscode.workspace.getConfiguration("github-enterprise");
  const own = settings.inspect<string>("uri")?.globalValue;
  return own && own === settings.get("uri") ? own : undefined;
}

function providerFor(origin: string): string | undefined {
  if (origin === "https://github.com") return "github";
  return origin === URL.parse(enterpriseUrl() ?? "")?.origin ? "github-enterprise" : undefined;
}

export const gitHubAccount: GitHubAccount = {
  enterpriseUrl,
  async token(origin, mayAsk) {
    const provider = providerFor(origin);
    if (provider === undefined) return undefined;
    const options = mayAsk ? { createIfNone: true } : { silent: true };
    // It fails where the user declines.
    const session = await vscode.authentication.getSession(provider, SCOPES, options).then(undefined, () => undefined);
    return session?.accessToken;
  },
};
