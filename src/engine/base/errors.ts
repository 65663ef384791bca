/** A problem that the user can put right. Its message is one line: the cause, then the next step. */
export class UserError extends Error {
  override readonly name = "UserError";

  constructor(message: string) {
    super(message.replace(/\s*\n\s*/g, " "));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "a part of its path is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EBUSY: "another program is using it",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
};

/** Why a file could not be read or written, to follow a colon. */
export function fileProblem(error: unknown): string {
  return FILE_PROBLEMS[codeOf(error) ?? ""] ?? messageOf(error);
}

/** For `catch`, where what cannot be read simply is not there. Our own faults are still thrown. */
export function nullIfUserError(error: unknown): null {
  if (error instanceof UserError) return null;
  throw error;
}

export const ASK_THE_USER = "Only a person can help here. Do not retry: tell the user, and wait.";

/** An agent has reached a limit that only a person can lift. */
export class NeedsPerson extends UserError {
  constructor(why: string) {
    super(`${why} ${ASK_THE_USER}`);
  }
}
