import assert from "node:assert/strict";

/** Unlike `every`, it fails on an empty list. */
export function assertAll<T>(list: readonly T[], holds: (item: T) => boolean): void {
  assert.notEqual(list.length, 0, "The list is empty.");
  assert.deepEqual(
    list.flatMap((item, index) => (holds(item) ? [] : [index])),
    [],
    `Not all hold to ${holds}`,
  );
}
