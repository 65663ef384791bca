import type * as vscode from "vscode";
import { type ApiPeerId, PEER_IDS } from "../engine";

/** API keys in the editor's secret storage. */
export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async all(): Promise<Partial<Record<ApiPeerId, string>>> {
    const entries = await Promise.all(PEER_IDS.map(async (peer) => [peer, await this.secrets.get(`key.${peer}`)]));
    return Object.fromEntries(entries.filter(([, key]) => key));
  }

  async set(peer: ApiPeerId, key: string): Promise<void> {
    await this.secrets.store(`key.${peer}`, key);
  }

  async remove(peer: ApiPeerId): Promise<void> {
    await this.secrets.delete(`key.${peer}`);
  }
}
