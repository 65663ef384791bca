// Random working days on a real repository. A seed gives the same day every time.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Dice } from "../faults/chance";
import { numberedLines, Repository } from "./repository";

const NAMES = ["a.ts", "A.ts", "b.ts", "c d.ts", "é.ts", "lib", "lib/e.ts", "lib/f.ts", "src/g.ts", "src/deep/h.ts"];

export const STEPS = [
  ...(["edit", "create", "delete", "restore", "replace by folder", "git mv", "mv"] as const),
  ...(["stage", "stage all", "unstage", "intend to add", "untrack", "commit", "commit all", "amend"] as const),
  ...(["branch", "switch", "detach", "trunk moves", "rebase", "merge", "stash", "unstash", "worktree"] as const),
];
export type Step = (typeof STEPS)[number];

/** The seeds to run: `count` of them, or as many as WORKING_DAYS says, from WORKING_DAYS_FROM on. */
export function daySeeds(count: number): number[] {
  const first = Number(process.env.WORKING_DAYS_FROM ?? 1);
  return Array.from({ length: Number(process.env.WORKING_DAYS ?? count) }, (_, index) => first + index);
}

export interface DayOptions {
  /** The steps to draw from. */
  steps?: readonly Step[];
  /** A file that holds this text is edited, moved and stashed, but is not deleted or restored, and keeps its lines. */
  keep?: string;
}

export class WorkingDay {
  /** What has been done, for the message of a failed assertion. */
  readonly log: string[] = [];
  private readonly dice: Dice;
  private rolls = 0;
  private serial = 0;

  /** `repo` has a commit on main, and becomes the new folder when a worktree is added beside it. */
  constructor(
    public repo: Repository,
    readonly seed: number,
    private readonly options: DayOptions = {},
  ) {
    this.dice = new Dice(`working day ${seed}`);
  }

  /** Commits a few files to work on. */
  static furnish(repo: Repository): void {
    const names = ["a.ts", "b.ts", "lib/e.ts", "src/g.ts"];
    repo.commit(Object.fromEntries(names.map((name, index) => [name, source(`first${index}_`)])), "Start");
  }

  get story(): string {
    return `seed ${this.seed}: ${this.log.join(", ")}`;
  }

  /** Takes one step that git allows. None leaves a conflict behind. */
  step(): Step {
    for (;;) {
      const step = this.pick<Step>(this.options.steps ?? [...STEPS, "edit", "edit", "edit", "git mv", "stage"]);
      const done = this.attempt(step);
      if (done === false) continue;
      this.log.push(done === true ? step : `${step} ${done}`);
      return step;
    }
  }

  /** False if it could not be done; else true, or what it was done to. */
  private attempt(step: Step): boolean | string {
    const { repo } = this;
    const files = this.files();
    const file = files.length > 0 ? this.pick(files) : null;
    const fresh = `n${this.seed}_${++this.serial}`;
    const free = NAMES.filter((name) => this.isFree(name));
    const name = free.length > 0 ? this.pick(free) : `${fresh}.ts`;
    const onFile = (...args: string[]): string | false => file !== null && this.git(...args, "--", file) && file;
    const mayLose = file !== null && !(this.options.keep && this.read(file).includes(this.options.keep));
    switch (step) {
      case "edit": {
        if (file === null) return false;
        const line = `const ${fresh} = 0;\n`;
        repo.write({ [file]: this.pick([line + this.read(file), this.read(file) + line]) });
        return file;
      }
      case "create":
        repo.write({ [name]: source(fresh) });
        return name;
      case "delete":
      case "replace by folder":
        if (!mayLose) return false;
        rmSync(repo.path(file));
        if (step !== "delete") repo.write({ [`${file}/${fresh}.ts`]: source(fresh) });
        return file;
      case "restore":
        return mayLose && onFile("restore", "--source=HEAD", "--worktree");
      case "git mv":
      case "mv":
        if (file === null) return false;
        mkdirSync(dirname(repo.path(name)), { recursive: true });
        if (step === "mv") renameSync(repo.path(file), repo.path(name));
        return (step === "mv" || this.git("mv", file, name)) && `${file} ${name}`;
      case "stage":
        return onFile("add");
      case "stage all":
        return this.git("add", "--all");
      case "unstage":
        return onFile("reset", "--quiet");
      case "intend to add":
        return onFile("add", "--intent-to-add");
      case "untrack":
        return onFile("rm", "--cached");
      case "commit":
        return this.git("commit", "--message", fresh);
      case "commit all":
        return this.git("add", "--all") && this.git("commit", "--allow-empty", "--message", fresh);
      case "amend":
        return repo.git("rev-list", "main..HEAD") !== "" && this.git("commit", "--amend", "--message", fresh);
      case "branch":
        return this.git("switch", "--create", fresh);
      case "switch": {
        const branch = this.pick(
          repo.git("branch", "--format=%(refname:short)", "--list", "main", "n*").match(/^\w+$/gm) ?? [],
        );
        return this.git("switch", branch) && branch;
      }
      case "detach":
        return this.git("switch", "--detach");
      case "trunk moves":
        return this.advanceTrunk(fresh);
      case "rebase":
      case "merge":
        return this.catchUp(step);
      case "stash":
        return this.git("stash", "push", ...this.pick([[], ["--include-untracked"]]));
      case "unstash":
        return this.unstash();
      case "worktree": {
        const root = `${repo.root.replace(/-n\d+_\d+$/, "")}-${fresh}`;
        if (!this.git("worktree", "add", "-b", fresh, root)) return false;
        this.repo = new Repository(root);
        return true;
      }
    }
  }

  /** As a colleague's commit arrives: main gains a file, and no working tree is touched. */
  private advanceTrunk(fresh: string): boolean {
    const { repo } = this;
    if (repo.git("worktree", "list", "--porcelain").includes("branch refs/heads/main\n")) return false;
    const other = new Repository(`${repo.root}-trunk`);
    repo.git("worktree", "add", other.root, "main");
    other.commit({ [`${fresh}.ts`]: source(fresh) }, fresh);
    return this.git("worktree", "remove", other.root);
  }

  private catchUp(how: "rebase" | "merge"): boolean {
    if (!this.git("add", "--all") || !this.git("commit", "--allow-empty", "--message", `Before the ${how}`))
      return false;
    if (!this.git(how, "main")) this.git(how, "--abort");
    return true;
  }

  private unstash(): boolean {
    if (this.repo.git("stash", "list") === "") return false;
    // What is in conflict is taken as it lies, markers and all.
    if (!this.git("stash", "pop")) this.git("add", "--all");
    return true;
  }

  private pick<T>(choices: readonly T[]): T {
    return this.dice.pick(String(this.rolls++), choices);
  }

  private files(): string[] {
    const listed = this.repo.git("ls-files", "--cached", "--others", "--exclude-standard", "-z").split("\0");
    return [...new Set(listed)].filter((name) => name !== "" && this.isFile(name)).sort();
  }

  private isFile(name: string): boolean {
    return existsSync(this.repo.path(name)) && statSync(this.repo.path(name)).isFile();
  }

  private isFree(name: string): boolean {
    const folders = name.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
    return !existsSync(this.repo.path(name)) && !folders.some((folder) => this.isFile(folder));
  }

  private read(file: string): string {
    return readFileSync(this.repo.path(file), "utf8");
  }

  private git(...args: string[]): boolean {
    try {
      this.repo.git(...args);
      return true;
    } catch {
      return false;
    }
  }
}

function source(word: string): string {
  return `${numberedLines(12, word).join("\n")}\n`;
}
