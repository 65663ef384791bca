import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { codeOf, messageOf, UserError } from "../base/errors";
import { MIGRATIONS } from "./schema";

const BUSY_TIMEOUT_MS = 10_000;
const DAMAGED = "It is damaged: move it away to start a new one.";

function stepFor(fault: string): string {
  if (/not a database|malformed|file format|no such (table|column)|(table|index) \w+ already exists/.test(fault))
    return DAMAGED;
  // SQLite believes the length in a damaged record, and tries to make room for it.
  if (/out of memory|too big/.test(fault))
    return "If the machine has memory to spare, it is damaged: move it away to start a new one.";
  if (fault.includes("is locked")) return "Close the program that holds it, and try again.";
  return "Check the disk's space and the folder's permissions, or set CROSS_REVIEW_DATA_DIR.";
}

export function loadSqlite(): typeof import("node:sqlite") {
  // Node 22 announces node:sqlite as experimental on stderr.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite") ?? require("@photostructure/sqlite");
  } catch {
    throw new UserError(
      `Cross Review stores its reviews in SQLite, which Node ${process.versions.node} lacks. Use Node 22.13 or later, or install with optional dependencies.`,
    );
  } finally {
    process.emitWarning = emitWarning;
  }
}

export function storePath(dataDir: string): string {
  return join(dataDir, "store.db");
}

/** One connection to the store. Every fault of the file comes out as a UserError. */
export class Database {
  private readonly statements = new Map<string, StatementSync>();
  private readonly connection: DatabaseSync;
  private inTransaction = false;
  readonly path: string;

  constructor(dataDir: string) {
    this.path = storePath(dataDir);
    const { DatabaseSync } = loadSqlite();
    this.connection = this.guarded(() => {
      mkdirSync(dataDir, { recursive: true, mode: 0o700 });
      createPrivately(this.path);
      return new DatabaseSync(this.path);
    });
    try {
      this.guarded(() => this.prepareFile());
    } catch (error) {
      this.connection.close();
      throw error;
    }
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.guarded(() => this.statement(sql).all(...values) as Row[]);
  }

  one<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return this.guarded(() => Number(this.statement(sql).run(...values).changes));
  }

  /** Holds the write lock from the start, so that what `work` reads is still true when it writes. */
  transaction<T>(work: () => T): T {
    if (this.inTransaction) return work();
    this.run("BEGIN IMMEDIATE");
    this.inTransaction = true;
    try {
      // A newer Cross Review may have raised the store since this process opened it.
      this.version();
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      if (this.connection.isTransaction !== false) this.connection.exec("ROLLBACK");
      throw error;
    } finally {
      this.inTransaction = false;
    }
  }

  close(): void {
    this.connection.close();
  }

  private statement(sql: string): StatementSync {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private version(): number {
    // One statement, since another process may be creating the store.
    const sql = "SELECT user_version AS version, EXISTS (SELECT 1 FROM sqlite_master) AS used FROM pragma_user_version";
    const { version, used } = this.one(sql) as { version: number; used: number };
    if (version > MIGRATIONS.length) {
      throw new UserError(
        `The store ${this.path} was written by a newer Cross Review. Update this one; the store is untouched.`,
      );
    }
    if (version < 0 || (version === 0 && used)) throw this.unusable("its format is unknown", DAMAGED);
    return version;
  }

  private prepareFile(): void {
    this.connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA secure_delete = ON`);
    if (this.version() === MIGRATIONS.length) return;
    this.enterWalMode();
    this.transaction(() => {
      for (const migration of MIGRATIONS.slice(this.version())) this.connection.exec(migration);
      this.connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  /** When two processes open a new store, this statement fails at once in spite of the busy timeout. */
  private enterWalMode(): void {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
      try {
        this.connection.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (!messageOf(error).includes("locked") || Date.now() > deadline) throw error;
      }
    }
  }

  private guarded<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof UserError) throw error;
      const message = messageOf(error);
      throw this.unusable(message, stepFor(message));
    }
  }

  private unusable(cause: string, step: string): UserError {
    return new UserError(`The store ${this.path} cannot be used (${cause}). ${step}`);
  }
}

/** SQLite would make it readable by all; its side files take the mode of this one. */
function createPrivately(path: string): void {
  try {
    // Only a new file is opened here: closing an existing one would drop this process's locks on it.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}
