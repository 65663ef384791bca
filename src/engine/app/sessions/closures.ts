// The ways in which a session ends. Each reason is a code that programs can match.

import type { Closure } from "../../protocols/refine/state";

export const approved = (reason: string): Closure => ({ outcome: "approved", reason });
export const abandoned = (reason: string): Closure => ({ outcome: "abandoned", reason });
export const exhausted = (reason: string): Closure => ({ outcome: "exhausted", reason });
