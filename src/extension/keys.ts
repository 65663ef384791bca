import type * as vscode from "vscode";

/** API keys in the editor's secret storage, by the names that the engine gives them. */
export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async all(names: readonly string[]): Promise<Partial<Record<string, string>>> {
    const entries = await Promise.all(names.map(async (name) => [name, await this.secrets.get(`key.${name}`)]));
    return Object.fromEntries(entries.filter(([, key]) => key));
  }

  async set(name: string, key: string): Promise<void> {
    await this.secrets.store(`key.${name}`, key);
  }

  async remove(name: string): Promise<void> {
    await this.secrets.delete(`key.${name}`);
  }
}
