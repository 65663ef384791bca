import { toJson } from "../../report/plain";
import { type ProseFormat, table } from "../../report/tables";
import type { Diagnosis } from "./doctor";

export function renderDiagnosis(diagnosis: Diagnosis, format: ProseFormat | "json"): string {
  if (format === "json") return toJson(diagnosis);
  const rows = [
    ...diagnosis.peers.map(({ id, model, state, message }) => [
      id.endsWith(model) ? id : `${id} (${model})`,
      state,
      message,
    ]),
    ...diagnosis.setup.map(({ id, state, message }) => [id, state, message]),
  ];
  return `${table(format, ["Check", "State", "Detail"], rows)}\n`;
}
