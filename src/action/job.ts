// What the runner gives a step, and takes from it.
import { appendFileSync, readFileSync } from "node:fs";
import { plain } from "../engine";

export const EXIT_CODES = { success: 0, failure: 1, error: 2, pending: 2, refused: 3 };

interface GitHubEvent {
  repository: { default_branch: string };
  pull_request?: { number: number };
  issue?: { number: number; pull_request?: object };
  comment?: { node_id: string };
  workflow_run?: { head_sha: string };
  merge_group?: { head_sha: string; base_ref: string };
}

const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

export class Job {
  constructor(
    readonly env: NodeJS.ProcessEnv,
    private readonly write: (line: string) => void,
  ) {}

  get repositoryUrl(): string {
    return `${this.env.GITHUB_SERVER_URL}/${this.env.GITHUB_REPOSITORY}`;
  }

  event(): GitHubEvent {
    return JSON.parse(readFileSync(this.env.GITHUB_EVENT_PATH ?? "", "utf8"));
  }

  input(name: string): string | undefined {
    return this.env[`INPUT_${name}`]?.trim() || undefined;
  }

  isOn(name: string): boolean {
    return this.input(name)?.toLowerCase() === "true";
  }

  /** One line, in which no text can start another command. */
  annotate(
    level: "error" | "warning" | "notice",
    message: string,
    properties: Record<string, string | number> = {},
  ): void {
    const data = (text: string): string => plain(text).replaceAll("##[", "## [").replace(/[%\n]/g, percent);
    const named = Object.entries(properties).map(
      ([name, value]) => `${name}=${data(String(value)).replace(/[:,]/g, percent)}`,
    );
    this.write(`::${level}${named.length > 0 ? ` ${named.join(",")}` : ""}::${data(message)}\n`);
  }

  setOutputs(outputs: Record<string, string | number>): void {
    const lines = Object.entries(outputs).map(([name, value]) => `${name}=${value}\n`);
    appendFileSync(this.env.GITHUB_OUTPUT ?? "", lines.join(""));
  }
}
