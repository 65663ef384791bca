import { type Format, renderReport } from "../../report/formats";
import type { Report } from "../../report/json";
import type { Services } from "../host";
import { suggestionFor } from "./suggestion";

/** A stored review in any format, with what takes its files: the suggestions that a forge can commit. */
export function renderReview(services: Services, report: Report, format: Format): string {
  return renderReport(report, format, (finding) => suggestionFor(services, report.id, finding));
}
