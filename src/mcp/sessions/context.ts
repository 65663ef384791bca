import type { Engine, SessionCall, Waiting } from "../../engine";

export interface Context extends SessionCall {
  engine: Engine;
  waiting: Waiting;
}
