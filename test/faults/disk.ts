// A world whose data folder can run full or turn read-only. File modes do not bind root, so a mount is tried first.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { World } from "../support/world";

export class Disk {
  private constructor(
    readonly world: World,
    readonly isMounted: boolean,
  ) {}

  static async open(t: TestContext): Promise<Disk> {
    const releases: (() => unknown)[] = [];
    const world = await World.withChange({ after: (release) => releases.push(release) });
    mkdirSync(world.dataDir);
    const isMounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", world.dataDir]).status === 0;
    const disk = new Disk(world, isMounted);
    t.after(async () => {
      if (isMounted) execFileSync("umount", ["--lazy", world.dataDir]);
      else disk.setWritable(true);
      for (const release of releases) await release();
    });
    return disk;
  }

  get canBeReadOnly(): boolean {
    return this.isMounted || Boolean(process.getuid?.());
  }

  /** Without a mount, no file of the CLI's may grow beyond this. With null, there is room again. */
  leaveRoom(bytes: number | null): void {
    const { world } = this;
    const ballast = join(world.dataDir, "ballast");
    rmSync(ballast, { force: true });
    world.cliWrapper = [];
    if (bytes === null) return;
    if (this.isMounted) {
      const { bavail, bsize } = statfsSync(world.dataDir);
      writeFileSync(ballast, Buffer.alloc(bavail * bsize - bytes));
    } else world.cliWrapper = ["sh", "-c", `ulimit -f ${Math.floor(bytes / 512)} && exec "$@"`, "sh"];
  }

  setWritable(isWritable: boolean): void {
    const { dataDir } = this.world;
    if (this.isMounted) execFileSync("mount", ["-o", `remount,${isWritable ? "rw" : "ro"}`, dataDir]);
    else {
      for (const name of readdirSync(dataDir)) chmodSync(join(dataDir, name), isWritable ? 0o600 : 0o400);
      chmodSync(dataDir, isWritable ? 0o700 : 0o500);
    }
  }
}
