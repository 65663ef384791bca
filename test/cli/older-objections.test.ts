import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Git } from "../../src/action/git";
import { Objections } from "../../src/action/objections";
import { BARE_ENV, Repository, removeFolder, scratchFolder } from "../support/repository";

test("an objection past the 20 newest is taken up by a pull request that changes one of its files", (t) => {
  const folder = scratchFolder();
  t.after(() => removeFolder(folder));
  const [remote, job] = [Repository.create(join(folder, "remote")), Repository.create(join(folder, "job"))];
  const commitOf = (path: string): string => {
    remote.commit({ "review.json": JSON.stringify({ events: [{ snapshot: { manifest: [{ path }] } }] }) });
    return remote.git("rev-parse", "HEAD").trim();
  };
  const [shared, other] = [commitOf("cart.ts"), commitOf("other.ts")];
  for (let pull = 1; pull <= 22; pull++)
    remote.git("update-ref", `refs/cross-review/objection/${pull}`, pull === 1 ? shared : other);
  job.git("remote", "add", "origin", remote.root);
  const taken = [...new Objections(new Git(job.root, BARE_ENV), 23).ofOthers(new Set(["cart.ts"]))];
  assert.deepEqual(
    taken.slice(19).map(({ ref }) => ref.split("/").at(-1)),
    ["3", "1"],
  );
});
