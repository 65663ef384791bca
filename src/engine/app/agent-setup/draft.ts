// One of an agent's files, as it is and as it will be.
import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, fileProblem, UserError } from "../../base/errors";
import { replaceFile } from "../../base/replace-file";

const BOM = "\uFEFF";

function read(file: string): string | null {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw new UserError(`${file} cannot be read (${fileProblem(error)}), so nothing was written. Check it.`);
  }
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new UserError(`${file} is not UTF-8 text, so nothing was written. Save it as UTF-8.`);
  return bytes.toString();
}

export class Draft {
  /** Without its byte order mark. Null for a file that is not there. */
  text: string | null;
  private readonly before: string | null;
  private readonly mark: string;

  constructor(
    readonly file: string,
    private readonly newMode = 0o600,
  ) {
    this.before = read(file);
    this.mark = this.before?.startsWith(BOM) ? BOM : "";
    this.text = this.before?.slice(this.mark.length) ?? null;
  }

  get isChanged(): boolean {
    return this.content !== this.before;
  }

  /** Removing a link would leave our part in the file that it points to. */
  get isLink(): boolean {
    return lstatSync(this.file, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  }

  save(): void {
    this.put(this.content);
  }

  restore(): void {
    this.put(this.before);
  }

  private get content(): string | null {
    return this.text === null ? null : this.mark + this.text;
  }

  private put(content: string | null): void {
    mkdirSync(dirname(this.file), { recursive: true });
    if (content === null) rmSync(this.file, { force: true });
    else replaceFile(this.file, content, this.newMode);
  }
}

function cannotRestore(draft: Draft): boolean {
  try {
    draft.restore();
    return false;
  } catch {
    return true;
  }
}

/** All of them or none, as far as the disk allows. */
export function saveAll(drafts: readonly Draft[]): void {
  const saved: Draft[] = [];
  for (const draft of drafts.filter(({ isChanged }) => isChanged)) {
    try {
      draft.save();
      saved.unshift(draft);
    } catch (error) {
      const left = saved.filter(cannotRestore).map(({ file }) => file);
      const outcome = left.length === 0 ? "so nothing was changed" : `and ${left.join(", ")} could not be put back`;
      throw new UserError(`${draft.file} cannot be written (${fileProblem(error)}), ${outcome}. Check it.`);
    }
  }
}
