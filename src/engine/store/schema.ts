/** Entry n takes a store from version n to n + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL,
    root TEXT,
    thread TEXT,
    continued_by TEXT,
    summary TEXT NOT NULL
  ) STRICT;
  CREATE INDEX reviews_by_time ON reviews (created_at);
  CREATE INDEX reviews_by_thread ON reviews (thread) WHERE continued_by IS NULL;
  CREATE INDEX reviews_by_root ON reviews (root, created_at);

  CREATE TABLE events (
    review_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (review_id, seq)
  ) STRICT;

  CREATE TABLE blobs (hash TEXT PRIMARY KEY, content TEXT NOT NULL) STRICT;

  CREATE TABLE leases (
    review_id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    machine TEXT NOT NULL,
    pid INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  -- Not tied to reviews: deleting a review must keep its spend.
  CREATE TABLE charges (
    id TEXT PRIMARY KEY,
    review_id TEXT NOT NULL,
    owner TEXT NOT NULL,
    day TEXT NOT NULL,
    peer TEXT NOT NULL,
    model TEXT NOT NULL,
    amount INTEGER NOT NULL,
    subscription_calls INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('reserved', 'settled', 'estimated'))
  ) STRICT;
  CREATE INDEX charges_by_day ON charges (day);
  CREATE INDEX charges_by_review ON charges (review_id);

  CREATE TABLE consents (recipient TEXT PRIMARY KEY, given_at INTEGER NOT NULL) STRICT;
  `,
  // Its events include those of a spec's review, which a version 1 reader must not meet.
  `
  CREATE TABLE blob_uses (review_id TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (review_id, hash)) STRICT, WITHOUT ROWID;
  CREATE INDEX blob_uses_by_hash ON blob_uses (hash);
  INSERT OR IGNORE INTO blob_uses
    SELECT review_id, field.atom FROM events, json_tree(iif(json_valid(event), event, 'null')) AS field
    WHERE field.type = 'text' AND field.atom IN (SELECT hash FROM blobs);
  CREATE INDEX reviews_by_successor ON reviews (continued_by);

  -- What prompt caching took off the price.
  ALTER TABLE charges ADD COLUMN saved INTEGER NOT NULL DEFAULT 0;
  `,
  // Its events include waived files, which a version 2 reader must not meet.
  `
  -- The minutes by which the day of the charges is behind UTC.
  CREATE TABLE day_offset (only INTEGER PRIMARY KEY CHECK (only = 1), minutes INTEGER NOT NULL) STRICT;
  `,
  // Its events include remembered and reopened findings, which a version 3 reader must not meet.
  `
  -- A row for each review that holds a decision, so that the decision goes with the last of them.
  CREATE TABLE memories (
    review_id TEXT NOT NULL,
    id TEXT NOT NULL,
    origin TEXT NOT NULL,
    path TEXT NOT NULL,
    root TEXT,
    base TEXT,
    finding TEXT NOT NULL
  ) STRICT;
  CREATE INDEX memories_by_review ON memories (review_id);
  CREATE INDEX memories_by_path ON memories (path, id, root, base);
  CREATE INDEX memories_by_origin ON memories (origin, id);

  -- Not tied to reviews: deleting one must not bring back a dismissal that was undone in it.
  CREATE TABLE undone (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  `,
];
