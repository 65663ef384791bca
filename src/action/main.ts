// The GitHub Action: a gate for pull requests. It exits as the command line does.
import { runJob } from "./gate";
import { EXIT_CODES, Job } from "./job";

process.exitCode = EXIT_CODES.refused;
runJob(new Job(process.env, (line) => process.stdout.write(line))).then((code) => {
  process.exitCode = code;
});
