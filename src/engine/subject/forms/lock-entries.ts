// The packages of a lock file, found by its layout. That serves JSON, YAML, TOML and Yarn alike, and parts of them in a patch.
import type { Hunk } from "../../model/subject";

export interface LockLine {
  /** Its place among all rows of the diff. */
  row: number;
  isChanged: boolean;
  /** Without indentation or a final comma. */
  text: string;
  key: string;
  depth: number;
  parent: LockLine | null;
  children: LockLine[];
}

export interface LockEntry {
  name: string;
  version: string;
  /** The same for the same package at the same place in the other version of the file. */
  id: string;
  head: LockLine;
  /** The lines that give its name and version. */
  title: LockLine[];
  /** Its other lines, each with the entry's own key that it stands under. */
  details: { line: LockLine; section: string }[];
}

export interface LockSide {
  entries: LockEntry[];
  /** The lines that belong to no package that could be made out. */
  loose: LockLine[];
}

const KEY = /^(?:- )?(?:"([^"]*)"|'([^']*)'|\[+(?:packages?\.)?([^\]]+)\]+$|([^\s:={]+))/;
/** pnpm and Deno write "name@1.2.3:", and older pnpm "/name/1.2.3:". */
const VERSIONED_KEY = /^\/?((?:@[^@/\s]+\/)?[^@/\s]+)[@/](\d[^(_]*)/;

export function lockSide(hunks: readonly Hunk[], leftOut: "+" | "-"): LockSide {
  const side: LockSide = { entries: [], loose: [] };
  const visit = (line: LockLine, place: string, within: LockEntry | null, section: string): void => {
    const entry = entryAt(line, place);
    if (entry) side.entries.push(entry);
    else if (within === null) side.loose.push(line);
    else if (!within.title.includes(line)) within.details.push({ line, section });
    for (const child of line.children)
      visit(child, `${place}/${line.key}`, entry ?? within, entry ? child.key : section);
  };
  for (const line of outline(hunks, leftOut)) visit(line, "", null, "");
  return side;
}

const DEEPEST = 200;

function outline(hunks: readonly Hunk[], leftOut: string): LockLine[] {
  const roots: LockLine[] = [];
  let row = -1;
  for (const { lines } of hunks) {
    let last: LockLine | null = null;
    for (const marked of lines) {
      row++;
      const text = marked.slice(1).trim().replace(/,$/, "");
      if (marked.startsWith(leftOut) || text === "") continue;
      const isTable = /^.\[.*\]$/.test(marked);
      const depth = isTable ? (text.includes(".") ? -1 : -2) : Math.min(marked.slice(1).search(/\S/), DEEPEST);
      let parent = last as LockLine | null;
      while (parent && parent.depth >= depth) parent = parent.parent;
      const key = KEY.exec(text)?.slice(1).join("") ?? "";
      last = { row, isChanged: !marked.startsWith(" "), text, key, depth, parent, children: [] };
      (parent?.children ?? roots).push(last);
    }
  }
  return roots;
}

function entryAt(head: LockLine, place: string): LockEntry | null {
  // The file itself, and npm's entry for the project, have a name and a version too.
  if ((head.depth === 0 && head.text === "{") || head.text.startsWith('"":')) return null;
  const entry = (name: string, version: string, title: LockLine[]): LockEntry => {
    return { name, version, id: [place, head.text, name, version].join("\n"), head, title, details: [] };
  };
  const version = head.children.find(({ key, text }) => key === "version" || /^"resolved": "\d[\w.+-]*"$/.test(text));
  if (version === undefined) {
    const [, name, number] = (/[:{}]$/.test(head.text) && VERSIONED_KEY.exec(head.key)) || [];
    return name && number ? entry(name, number, [head]) : null;
  }
  if (/^[{[]/.test(head.text)) {
    const name = head.children.find(({ key }) => key === "name");
    return name ? entry(valueAt(name), valueAt(version), [name, version]) : null;
  }
  // pnpm appends the versions of a package's peers, which have entries of their own.
  const number = valueAt(version).replace(/^(\d[^(]*)\((?!.*patch_hash).*/, "$1");
  return entry(head.key.replace(/^.*node_modules\/|(?<=.)@.*/g, ""), number, [head, version]);
}

function valueAt({ text }: LockLine): string {
  return text.replace(/^"?\w+"?\s*[:=]?\s*|["']/g, "");
}
