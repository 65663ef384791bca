// What set-ups have made beside their own entries, so that undoing takes away that and nothing of the user's.
import { join } from "node:path";
import { parseSettingsFile } from "../../settings/json-file";
import { Draft } from "./draft";

export class Receipt {
  readonly draft: Draft;

  constructor(dataDir: string) {
    this.draft = new Draft(join(dataDir, "agent-setup.json"));
  }

  /** `part` is a place within the file, or "" for the file itself. */
  has(file: string, part: string): boolean {
    return this.partsOf(file).includes(part);
  }

  add(file: string, part: string): void {
    if (!this.has(file, part)) this.set(file, [...this.partsOf(file), part]);
  }

  remove(file: string, part: string): void {
    if (this.has(file, part))
      this.set(
        file,
        this.partsOf(file).filter((known) => known !== part),
      );
  }

  private get all(): Record<string, unknown> {
    return parseSettingsFile(this.draft.file, this.draft.text ?? "");
  }

  private partsOf(file: string): unknown[] {
    return [this.all[file] ?? []].flat();
  }

  private set(file: string, parts: unknown[]): void {
    this.draft.text = `${JSON.stringify({ ...this.all, [file]: parts.length > 0 ? parts : undefined }, null, 2)}\n`;
  }
}
