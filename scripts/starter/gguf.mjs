// Rewrites a SmolLM2 checkpoint as the GGUF file that llama.cpp reads. llama.cpp's own converter needs Python and PyTorch.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const VALUE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const F32_TENSOR = 0;
const TOKEN = { normal: 1, control: 3 };
const ALIGNMENT = 32;

const TENSOR_NAMES = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

const bytesOf = (numbers) => Buffer.from(numbers.buffer);
const uint32 = (value) => bytesOf(Uint32Array.of(value));
const uint64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const string = (text) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = {
  uint32,
  string,
  int32: uint32,
  float32: (value) => bytesOf(Float32Array.of(value)),
  bool: (value) => Buffer.of(Number(value)),
};
const padding = (length) => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);

function entry([key, type, value]) {
  const body = Array.isArray(value)
    ? [uint32(VALUE.array), uint32(VALUE[type]), uint64(value.length)].concat(value.map(ENCODERS[type]))
    : [uint32(VALUE[type]), ENCODERS[type](value)];
  return Buffer.concat([string(key)].concat(body));
}

function metadata(config, tokenizer, chat) {
  const tokens = Object.entries(tokenizer.model.vocab)
    .sort(([, a], [, b]) => a - b)
    .map(([token]) => token);
  const special = new Set(tokenizer.added_tokens.map(({ content }) => content));
  return [
    ["general.architecture", "string", "llama"],
    ["llama.context_length", "uint32", config.max_position_embeddings],
    ["llama.embedding_length", "uint32", config.hidden_size],
    ["llama.block_count", "uint32", config.num_hidden_layers],
    ["llama.feed_forward_length", "uint32", config.intermediate_size],
    ["llama.attention.head_count", "uint32", config.num_attention_heads],
    ["llama.attention.head_count_kv", "uint32", config.num_key_value_heads],
    ["llama.attention.layer_norm_rms_epsilon", "float32", config.rms_norm_eps],
    ["llama.rope.freq_base", "float32", config.rope_theta],
    ["tokenizer.ggml.model", "string", "gpt2"],
    ["tokenizer.ggml.pre", "string", "smollm"],
    ["tokenizer.ggml.tokens", "string", tokens],
    ["tokenizer.ggml.token_type", "int32", tokens.map((token) => (special.has(token) ? TOKEN.control : TOKEN.normal))],
    ["tokenizer.ggml.merges", "string", tokenizer.model.merges.map((pair) => [pair].flat().join(" "))],
    ["tokenizer.ggml.bos_token_id", "uint32", config.bos_token_id],
    ["tokenizer.ggml.eos_token_id", "uint32", config.eos_token_id],
    ["tokenizer.ggml.add_bos_token", "bool", false],
    ["tokenizer.chat_template", "string", chat.chat_template],
  ];
}

/** Within each head, llama.cpp rotates neighbouring rows, where the checkpoint rotates its two halves. */
function interleaveHalves(data, rows, headSize) {
  const rowBytes = data.length / rows;
  const sourceOf = (row) => row - (row % headSize) + ((row % headSize) >> 1) + (row % 2) * (headSize / 2);
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => data.subarray(sourceOf(row) * rowBytes, (sourceOf(row) + 1) * rowBytes)),
  );
}

/** A bfloat16 is the upper half of a float32. llama.cpp wants norms as float32. */
function widen(data) {
  return bytesOf(Uint32Array.from({ length: data.length / 2 }, (_, index) => data.readUInt16LE(2 * index) << 16));
}

export function convertToGguf(folder) {
  const [config, tokenizer, chat] = ["config", "tokenizer", "tokenizer_config"].map((name) =>
    JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8")),
  );
  const checkpoint = readFileSync(join(folder, "model.safetensors"));
  const dataStart = 8 + Number(checkpoint.readBigUInt64LE(0));
  const { __metadata__, ...tensors } = JSON.parse(checkpoint.toString("utf8", 8, dataStart));

  const [infos, blocks] = [[], []];
  let offset = 0;
  for (const [
    name,
    {
      dtype,
      shape,
      data_offsets: [from, to],
    },
  ] of Object.entries(tensors)) {
    const [, layer, part] = /^model\.(?:layers\.(\d+)\.)?(?:\w+\.)?(\w+)\.weight$/.exec(name) ?? [];
    if (dtype !== "BF16" || !(part in TENSOR_NAMES))
      throw new Error(`The checkpoint has an unexpected tensor, ${name}.`);
    const stored = checkpoint.subarray(dataStart + from, dataStart + to);
    const ordered = /^[qk]_proj$/.test(part)
      ? interleaveHalves(stored, shape[0], config.hidden_size / config.num_attention_heads)
      : stored;
    // Many builds of llama.cpp have no fast path for bfloat16.
    const data = widen(ordered);
    const title = `${layer === undefined ? "" : `blk.${layer}.`}${TENSOR_NAMES[part]}.weight`;
    infos.push(
      Buffer.concat([
        string(title),
        uint32(shape.length),
        ...shape.toReversed().map(uint64),
        uint32(F32_TENSOR),
        uint64(offset),
      ]),
    );
    blocks.push(data, padding(data.length));
    offset += data.length + padding(data.length).length;
  }

  const entries = metadata(config, tokenizer, chat).map(entry);
  const header = Buffer.concat([
    Buffer.from("GGUF"),
    uint32(3),
    uint64(infos.length),
    uint64(entries.length),
    ...entries,
    ...infos,
  ]);
  const file = join(folder, "model.gguf");
  writeFileSync(file, Buffer.concat([header, padding(header.length), ...blocks]));
  return file;
}
