import { installAndBuild, runTests } from "./common.mjs";
import { installLlamaServer } from "./starter/llama.mjs";
import { fetchModel, TEST_MODEL } from "./starter/models.mjs";

installAndBuild();
const env = { LLAMA_SERVER: installLlamaServer(), MODEL_FILE: await fetchModel(TEST_MODEL) };
runTests(["test/model"], { concurrency: 1, env });
