import { createInterface } from "node:readline/promises";
import { canInstallLlamaServer, findLlamaServer, HOW_TO_INSTALL, installLlamaServer, serveModel } from "./llama.mjs";
import { fetchModel, isDownloaded, isOnOffer, STARTER_MODEL } from "./models.mjs";

/** A name that tells no vendor, so that this model can never count towards an approval. */
const ALIAS = "starter";
const LLAMA_SIZE = "about 200 MB, 1 GB once unpacked";

async function agrees(question) {
  if (!process.stdin.isTTY) {
    console.error(`${question} To say yes from a script: npm start -- --yes`);
    return false;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Offers a local model, and serves it. Returns the endpoint and the way to stop it, or null. */
export async function startStarterModel({ yes }) {
  const needsServer = findLlamaServer() === undefined;
  if (needsServer && !canInstallLlamaServer()) {
    console.error(`A small local model can give a second opinion with no key. ${HOW_TO_INSTALL}`);
    return null;
  }
  const model = STARTER_MODEL;
  if (!isDownloaded(model) && !(await isOnOffer(model))) {
    console.error(`The local model, ${model.title}, cannot be downloaded from here. So no model reviews the change.`);
    return null;
  }
  const downloads = [
    !isDownloaded(model) && `the model (${model.size})`,
    needsServer && `llama.cpp (${LLAMA_SIZE})`,
  ].filter(Boolean);
  const offer = `With no key, a local model can give a second opinion: ${model.title}.`;
  const cost = downloads.length === 0 ? "It is downloaded already." : `That downloads ${downloads.join(" and ")}.`;
  if (yes) console.error(`${offer} ${cost}`);
  else if (!(await agrees(`${offer} ${cost} Go ahead?`))) return null;

  const { contextTokens, outputTokens } = model;
  const { baseUrl, stop } = await serveModel(installLlamaServer(), await fetchModel(model), {
    alias: ALIAS,
    contextTokens,
  });
  console.error("The model is loaded. Without a GPU, its reply can take a few minutes.");
  const prices = { input_per_million: 0, output_per_million: 0 };
  return {
    endpoint: {
      name: ALIAS,
      base_url: baseUrl,
      model: ALIAS,
      context_tokens: contextTokens,
      max_output_tokens: outputTokens,
      ...prices,
    },
    stop,
  };
}
