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
