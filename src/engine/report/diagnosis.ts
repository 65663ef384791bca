import type { Diagnosis } from "../service/doctor";
import { toJson } from "./plain";
import { type ProseFormat, table } from "./tables";

export function renderDiagnosis(diagnosis: Diagnosis, format: ProseFormat | "json"): string {
  if (format === "json") return toJson(diagnosis);
  const rows = [
    ...diagnosis.peers.map(({ id, model, state, message }) => [`${id} (${model})`, state, message]),
    ...diagnosis.setup.map(({ id, state, message }) => [id, state, message]),
  ];
  return `${table(format, ["Check", "State", "Detail"], rows)}\n`;
}
