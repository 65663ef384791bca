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
