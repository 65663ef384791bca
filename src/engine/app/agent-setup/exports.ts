// What front ends may use to set an agent up and to answer its stop hook, beside the engine's operations.

export {
  type AgentStop,
  DEFAULT_WAIT_SECONDS,
  readAgentStop,
  renderStopAnswer,
  type StopAnswer,
} from "../agents/stop-hook/dialects";
export { answerToFault } from "../agents/stop-hook/stop";
export { CODING_AGENTS, filesOf, serverConfiguration } from "./agents";
export { Launcher } from "./launcher";
export { renderSetupPlan, type SetupPlan } from "./plan";
export { shellCommandFor } from "./shell-command";
