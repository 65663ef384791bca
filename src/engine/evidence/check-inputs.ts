import { lstat } from "node:fs/promises";
import { join, sep } from "node:path";
import { sha256 } from "../base/bytes";
import type { ManifestEntry } from "../model/subject";
import type { Repository } from "../subject/git";
import { RECEIPTS_FILE } from "../subject/ledger";

const MOST_FILES = 2000;
/** What programs keep writing to, and no check reads. */
const CHURN = /\.(log(\.\d+)?|pid|swp|tsbuildinfo|pyc)$|(^|\/)\.DS_Store$/i;

/**
 * Stands for the files outside git that a check could read, such as .env. Folders that are ignored as a whole are left
 * out: they hold dependencies and build output.
 */
export async function checkInputs(
  repository: Repository,
  dataDir: string,
  manifest: readonly ManifestEntry[],
): Promise<string> {
  const others = ["ls-files", "--others", "--exclude-standard", "-z"];
  const lists = await Promise.all(
    [others, [...others, "--ignored", "--directory"]].map((args) => repository.fields(args)),
  );
  const [untracked = [], ignored = []] = lists;
  // Those are compared by their content, and may be committed since.
  const sent = new Set(manifest.flatMap((entry) => (entry.sent ? entry.path : [])));
  const files = [...ignored, ...untracked.filter((path) => !sent.has(path))]
    .filter((path) => !path.endsWith("/") && !CHURN.test(path) && path !== RECEIPTS_FILE)
    .map((path) => join(repository.root, path))
    .filter((file) => !file.startsWith(dataDir + sep));
  const stamps = await Promise.all(
    files.slice(0, MOST_FILES).map((file) =>
      lstat(file).then(
        ({ size, mtimeMs }) => [file, size, mtimeMs],
        () => null,
      ),
    ),
  );
  return sha256(JSON.stringify(stamps));
}
