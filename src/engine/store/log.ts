import { formatMicros } from "../base/money";
import type { RecordedEvent } from "../model/events";

/** A local server can name a model by its file. */
const withoutFolder = (model: string): string => model.replace(/^.*[\\/]/s, "");

/** A line for a log, or null. It is made of ids, kinds and numbers alone: no key, path, code or model's text. */
export function logLine(event: RecordedEvent): string | null {
  switch (event.type) {
    case "review_started":
      return `started: ${event.protocol}, ${event.snapshot.manifest.length} files, ${event.snapshot.shards} shards`;
    case "turns_opened":
      return event.turns[0] ? `round ${event.turns[0].key.round}` : null;
    case "call_started":
      return `calling ${event.key.peer} (${withoutFolder(event.model)}), round ${event.key.round}, attempt ${event.key.attempt}, ${formatMicros(event.reserved)} reserved`;
    case "call_finished": {
      const { problem, usage, cost } = event.result;
      const tokens = usage ? `${usage.input} tokens in, ${usage.output} out` : "no usage reported";
      return `${event.key.peer} ${problem ? `failed (${problem.kind})` : "answered"}: ${tokens}, ${formatMicros(cost)}`;
    }
    case "check_updated":
      return `check ${event.index + 1}: ${event.check.state}`;
    case "run_stopped":
      return `stopped: ${event.stop.kind}`;
    case "run_ended":
      return `verdict: ${event.decision.verdict}`;
    default:
      return null;
  }
}
