// What the stop hook remembers of a repository between its runs. It holds hashes, ids and counts, and no code.
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../base/bytes";
import { replaceFile } from "../../../base/replace-file";
import type { Services } from "../../host";

const MOST_KEPT = 200;

/** `isAnswered`: an agent or the user has been given its findings. */
const SEEN = z.object({ snapshot: z.string(), review: z.string(), isAnswered: z.boolean() });
/** One session's hand-backs in a row. `isOver`: it has been allowed to stop since. */
const STREAK = z.object({ session: z.string(), handBacks: z.number(), lastAt: z.number(), isOver: z.boolean() });
const MEMORY = z.object({ seen: z.array(SEEN), streaks: z.array(STREAK) });

export type Seen = z.infer<typeof SEEN>;
export type Streak = z.infer<typeof STREAK>;

const folderIn = (dataDir: string): string => join(dataDir, "stop-hook");

export function forgetStops({ dataDir }: Services): void {
  rmSync(folderIn(dataDir), { recursive: true, force: true });
}

export class StopMemory {
  private readonly file: string;
  private readonly session: string;

  constructor(
    private readonly services: Services,
    root: string,
    session: string,
  ) {
    this.file = join(folderIn(services.dataDir), `${sha256(root).slice(0, 32)}.json`);
    this.session = sha256(session).slice(0, 32);
  }

  seen(snapshot: string): Seen | undefined {
    return this.read().seen.find((known) => known.snapshot === snapshot);
  }

  streak(): Streak {
    const { session } = this;
    const known = this.read().streaks.find((streak) => streak.session === session);
    return known ?? { session, handBacks: 0, lastAt: 0, isOver: false };
  }

  noteSeen(snapshot: string, change: Pick<Seen, "review"> & Partial<Seen>): void {
    this.update(({ seen }) => ({
      seen: [
        ...seen.filter((known) => known.snapshot !== snapshot).slice(-MOST_KEPT),
        { snapshot, isAnswered: false, ...this.seen(snapshot), ...change },
      ],
    }));
  }

  noteStreak(change: Partial<Streak>): void {
    this.update(({ streaks }) => ({
      streaks: [
        ...streaks.filter(({ session }) => session !== this.session).slice(-MOST_KEPT),
        { ...this.streak(), ...change },
      ],
    }));
  }

  /** The store's transaction keeps other processes out meanwhile. */
  private update(change: (memory: z.infer<typeof MEMORY>) => object): void {
    this.services.store.transaction(() => {
      const memory = this.read();
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      replaceFile(this.file, JSON.stringify({ ...memory, ...change(memory) }), 0o600);
    });
  }

  /** Losing it costs one more hand-back, since the store knows what has been paid for. */
  private read(): z.infer<typeof MEMORY> {
    try {
      return MEMORY.parse(JSON.parse(readFileSync(this.file, "utf8")));
    } catch {
      return { seen: [], streaks: [] };
    }
  }
}
