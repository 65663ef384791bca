import { finding, notReady, readyForAnything } from "./replies";
import type { Repository } from "./repository";
import type { Streamed } from "./vendors";

const LINE_BYTES = 62;
const DEFECT = "const lastItem = items[items.length];";

const pathOf = (nth: number): string =>
  `src/area${String(Math.floor(nth / 25)).padStart(3, "0")}/module${String(nth).padStart(4, "0")}.ts`;

/** Commits `files` files, then rewrites them all, for a diff of about `bytes`. Returns the last, which has a defect. */
export function writeLargeChange(repo: Repository, bytes: number, files: number): string {
  const lines = Math.ceil(bytes / files / 2 / LINE_BYTES);
  const version = (verb: string): Record<string, string> =>
    Object.fromEntries(
      Array.from({ length: files }, (_, file) => [
        pathOf(file),
        Array.from(
          { length: lines },
          (_, n) => `export const total${file}_${n} = ${verb}(orders, ${n}, "EUR").amount;\n`,
        ).join(""),
      ]),
    );
  repo.commit(version("sumGross"));
  const [changed, last] = [version("sumNetOfTax"), pathOf(files - 1)];
  repo.write({ ...changed, [last]: `${changed[last]}${DEFECT}\n` });
  return last;
}

/** Objects only if the prompt really holds the defect. */
export function findsDefectIn(path: string): (call: { texts: string[] }) => Streamed {
  return (call) =>
    call.texts[1]?.includes(DEFECT) ? notReady(finding({ path, quote: DEFECT })) : readyForAnything(call);
}
