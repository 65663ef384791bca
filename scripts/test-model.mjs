import { installAndBuild, runTests } from "./common.mjs";
import { installLlamaServer } from "./starter/llama.mjs";
import { fetchModel, MODELS } from "./starter/models.mjs";

installAndBuild();
const env = { LLAMA_SERVER: installLlamaServer(), MODEL_FILE: await fetchModel(MODELS.tiny) };
runTests(["test/model"], { concurrency: 1, env });
