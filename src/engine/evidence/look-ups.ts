import { posix } from "node:path";
import { UserError } from "../base/errors";
import { insidePath } from "./base-tree";
import type { Codebase } from "./codebase";
import { foundIn } from "./excerpts";
import { linesOf, overviewOf, partAround } from "./file-parts";
import type { Declined, Found } from "./items";
import { listingOf, pathList, pathsEndingIn } from "./listings";
import { PatternTooSlow, patternQuery } from "./patterns";
import { search } from "./search";
import { SourceFile } from "./source-file";
import { definitionOf, symbolName, usesOf } from "./symbols";

const MOST_LINKS = 8;

/** Answers a peer's asks. The same ask gets the same answer while the code stays as it is. */
export class LookUps {
  constructor(private readonly codebase: Codebase) {}

  /** `target` is a path, a bare name or a folder. "src/a.ts:100-200" gives lines, and "src/a.ts:150" the function there. */
  file(target: string): Promise<Found | Declined> {
    const [, name = "", from, to] =
      /^(.*?)(?:(?::|#L)(\d+)(?:-L?(\d+)|:\d+)?)?$/s.exec(target.trim().replace(/^["`']|["`']$/g, "")) ?? [];
    return declineOnError(async () => {
      const found = await this.find(name);
      if (!(found instanceof SourceFile)) return found;
      if (from === undefined) return overviewOf(found);
      return to === undefined ? partAround(found, Number(from)) : linesOf(found, Number(from), Number(to));
    });
  }

  /** `target` is a name, as in "total", "Cart.total", "Cart::total()" or "total in src/cart.ts". */
  definition(target: string): Promise<Found | Declined> {
    const symbol = symbolName(target.trim());
    return declineOnError(async () => ("declined" in symbol ? symbol : definitionOf(this.codebase, symbol)));
  }

  /** `target` is a name, as for `definition`. */
  uses(target: string): Promise<Found | Declined> {
    const symbol = symbolName(target.trim());
    return declineOnError(async () => ("declined" in symbol ? symbol : usesOf(this.codebase, symbol)));
  }

  search(target: string): Promise<Found | Declined> {
    const wanted = target.trim().replace(/^(["`'])(.*)\1$/, "$2");
    const needle = wanted.toLowerCase();
    return declineOnError(async () => {
      if (!/^[^\p{Cc}]{3,200}$/u.test(wanted))
        return { declined: "a search takes one line of plain text, of 3 to 200 characters" };
      return search(this.codebase, {
        name: `search: ${wanted}`,
        description: "exactly that text, in any letter case and not as a pattern",
        grep: { texts: [wanted], ignoresCase: true },
        matches: (line) => line.toLowerCase().includes(needle),
      });
    });
  }

  /** `target` is a regular expression, bare or as in "/total\(/i". */
  pattern(target: string): Promise<Found | Declined> {
    return declineOnError(async () => {
      const query = await patternQuery(target.trim().replace(/^`(.*)`$/, "$1"));
      return "declined" in query ? query : search(this.codebase, query);
    });
  }

  /** With no limit for an answer's size, so not for a peer. */
  wholeFile(name: string): Promise<Found | Declined> {
    return declineOnError(async () => {
      const file = await this.follow(name);
      return "declined" in file ? file : foundIn([{ file, lines: [...file.lines.keys()] }], file.path, "");
    });
  }

  /** Whether the base has a file; null if that is not known or not to be told. */
  async tracks(path: string): Promise<boolean | null> {
    const base = await this.codebase.base().catch(() => null);
    const isUntold = base === null || insidePath(path) !== path || this.codebase.whyNot(path) !== null;
    return isUntold ? null : base.entries.has(path);
  }

  /** A name that is no file's path may be a folder's, or the end of a path. */
  private async find(name: string): Promise<SourceFile | Found | Declined> {
    const asNamed = await this.follow(name);
    // Peers copy paths from the diff's headers.
    const file = "declined" in asNamed && /^[ab]\//.test(name) ? await this.follow(name.slice(2)) : asNamed;
    if (!("declined" in file)) return file;

    const { files, manifest } = this.codebase.sources.snapshot;
    const tracked = (await this.codebase.base())?.entries ?? new Map();
    const wanted = name.trim() === "/" ? "." : insidePath(name);
    if (wanted === null || tracked.has(wanted) || manifest.some(({ path }) => path === wanted)) return asNamed;
    const all = new Set<string>([...tracked.keys(), ...files.map(({ path }) => path)]);
    const isShown = (path: string): boolean => this.codebase.whyNot(path) === null;
    const listing = listingOf(wanted, all, isShown);
    if (listing) return this.masked(listing);
    const [first, ...others] = pathsEndingIn(wanted, all).filter(isShown);
    if (first === undefined) return asNamed;
    return others.length === 0
      ? this.follow(first)
      : this.masked(pathList(`files named ${wanted}`, [first, ...others]));
  }

  private async masked(paths: Found): Promise<Found> {
    return { ...paths, text: await this.codebase.maskNames(paths.text) };
  }

  private async follow(name: string): Promise<SourceFile | Declined> {
    let path = insidePath(name);
    for (let links = 0; path !== null && links < MOST_LINKS; links++) {
      const read = await this.codebase.read(path);
      if ("declined" in read) return read;
      if (!read.isLink) return read.file;
      path = insidePath(read.file.lines.join("\n").trim(), posix.dirname(path));
      if (path === null) return { declined: "that is a link which leads out of the repository" };
    }
    return { declined: path === null ? "that path is outside the repository" : "that is a chain of links with no end" };
  }
}

/** A repository that has moved or lost its base must not end a review that is paid for. */
function declineOnError(work: () => Promise<Found | Declined>): Promise<Found | Declined> {
  return work().catch((error: unknown) => {
    if (error instanceof UserError) return { declined: "the repository cannot be read any more" };
    if (error instanceof PatternTooSlow) return { declined: "that pattern takes too long. Put a whole word in it" };
    throw error;
  });
}
