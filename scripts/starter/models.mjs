import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { CACHE } from "../common.mjs";
import { convertToGguf } from "./gguf.mjs";

const HUB = process.env.HF_ENDPOINT ?? "https://huggingface.co";

/**
 * Trained on code, under the Apache licence, from its makers as one file, and quick enough without a GPU.
 * There is no fallback, since smaller or weaker models mislead: SmolLM2 135M only repeats the prompt's example, and
 * SmolLM2 1.7B called the faulty example correct.
 */
export const STARTER_MODEL = {
  title: "Qwen2.5-Coder 1.5B Instruct",
  repository: "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
  files: ["qwen2.5-coder-1.5b-instruct-q4_k_m.gguf"],
  size: "1.1 GB",
  contextTokens: 16_384,
  outputTokens: 2000,
};

/** The smallest that follows a schema. It is no reviewer, so only tests use it. */
export const TEST_MODEL = {
  repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
  files: ["model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json"],
};

const addressOf = ({ repository }, file) => `${HUB}/${repository}/resolve/main/${file}`;
const fileOf = ({ repository }) => join(CACHE, "models", `${repository.replace("/", "-")}.gguf`);

export function isDownloaded(model) {
  return existsSync(fileOf(model));
}

export async function isOnOffer(model) {
  const answer = await fetch(addressOf(model, model.files[0]), {
    method: "HEAD",
    signal: AbortSignal.timeout(20_000),
  }).catch(() => null);
  return answer?.ok === true;
}

/** The model as a GGUF file. Only a whole one gets its final name. */
export async function fetchModel(model) {
  const file = fileOf(model);
  if (existsSync(file)) return file;
  const parts = `${file}.parts`;
  mkdirSync(parts, { recursive: true });
  try {
    for (const name of model.files) {
      const response = await fetch(addressOf(model, name));
      if (!response.ok) throw new Error(`${model.repository} could not be downloaded (HTTP ${response.status}).`);
      await pipeline(response.body, createWriteStream(join(parts, name)));
    }
    renameSync(model.files[0].endsWith(".gguf") ? join(parts, model.files[0]) : convertToGguf(parts), file);
  } finally {
    rmSync(parts, { recursive: true, force: true });
  }
  return file;
}
