import { posix } from "node:path";
import { type Outline, outlineOf } from "./syntax/outline";

/** A file's masked text. */
export class SourceFile {
  private parsed: Promise<Outline> | undefined;

  constructor(
    readonly path: string,
    readonly lines: readonly string[],
    readonly isChanged: boolean,
  ) {}

  outline(): Promise<Outline> {
    this.parsed ??= outlineOf(this.path, this.lines);
    return this.parsed;
  }

  get isParsed(): boolean {
    return this.parsed !== undefined;
  }

  bytesOf(lines: Iterable<number> = this.lines.keys()): number {
    let bytes = 0;
    for (const line of lines) bytes += Buffer.byteLength(this.lines[line] ?? "") + 1;
    return bytes;
  }
}

const TEST =
  /(^|\/)(tests?|__tests__|__mocks__|specs?|e2e|testdata|fixtures?|benchmarks?|examples?|docs?)\/|(^|\/)(test_|conftest\.|mock_)|[._-](tests?|spec|mock|stories)\.\w+$|[a-z\d](Tests?|Spec)\.\w+$|\.Tests?\//;
const FOREIGN =
  /(^|\/)(vendor|vendored|third[_-]?party|node_modules|deps|external|dist|generated|__generated__)\/|\.(min|pb|gen|generated|g|designer)\.\w+$|_(pb2|generated|gen)\.\w+$/i;

/** Tests, and the examples that stand beside the product as they do. */
export function isTest(path: string): boolean {
  return TEST.test(path);
}

/** Vendored or generated. */
export function isForeign(path: string): boolean {
  return FOREIGN.test(path);
}

/** From 0 to 1, which is the same folder. */
export function nearness(path: string, other: string): number {
  const [own, others] = [posix.dirname(path).split("/"), posix.dirname(other).split("/")];
  const differing = own.findIndex((folder, index) => folder !== others[index]);
  return (differing === -1 ? own.length : differing) / Math.max(own.length, others.length);
}
