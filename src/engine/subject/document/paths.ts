export interface NamedPath {
  path: string;
  /** It ends in a line number. */
  anchored: boolean;
}

/** Each mention of a file: a word with a slash and an extension that is no URL. */
export function pathsIn(text: string): NamedPath[] {
  return text.split(/[\s`"'()[\]<>,;*|]+/).flatMap((word) => {
    if (word.length > 300 || !word.includes("/") || word.includes("//")) return [];
    const [, path, line] = /^(?:\.\/)?([\w@.-][\w@./-]*\.[A-Za-z]\w{0,9})(:\d+)?(?:-\d+)?[.:!?]*$/.exec(word) ?? [];
    return path?.includes("/") ? [{ path, anchored: line !== undefined }] : [];
  });
}
