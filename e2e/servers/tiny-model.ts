// A GGUF file that Ollama and llama.cpp both serve. Its blocks are all zero, so each token
// depends only on the one before it.
const width = 64;
const tokens = [
  '<unk>',
  '<s>',
  '</s>',
  ...Array.from(
    { length: 256 },
    (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
  ),
];
const alignment = 32;

const bytesOf = (values) => Buffer.from(values.buffer);
const u32 = (value) => bytesOf(Uint32Array.of(value));
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** Each is GGUF's number for a type, and the way to write a value of it. */
const types = {
  count: [4, u32],
  integer: [5, (value) => bytesOf(Int32Array.of(value))],
  real: [6, (value) => bytesOf(Float32Array.of(value))],
  text: [8, text],
};

function entry([key, type, value]) {
  const [code, write] = types[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(code), u64(value.length), ...value.map(write)]
    : [u32(code), write(value)];
  return Buffer.concat([text(key), ...body]);
}

/** It says “a” once, or “ab” for ever. Ollama would end a reply that repeats one token. */
export function tinyModel({ isEndless }): Buffer {
  const metadata = [
    ['general.architecture', 'text', 'llama'],
    ['llama.context_length', 'count', 131_072],
    ['llama.embedding_length', 'count', width],
    ['llama.feed_forward_length', 'count', width],
    ['llama.block_count', 'count', 1],
    ['llama.attention.head_count', 'count', 1],
    ['llama.attention.head_count_kv', 'count', 1],
    ['llama.attention.layer_norm_rms_epsilon', 'real', 1e-5],
    ['llama.rope.dimension_count', 'count', width],
    ['tokenizer.ggml.model', 'text', 'llama'],
    ['tokenizer.ggml.tokens', 'text', tokens],
    ['tokenizer.ggml.scores', 'real', tokens.map(() => 0)],
    ['tokenizer.ggml.token_type', 'integer', tokens.map((_, id) => [2, 3, 3][id] ?? 6)],
    ['tokenizer.ggml.bos_token_id', 'count', 1],
    ['tokenizer.ggml.eos_token_id', 'count', 2],
  ];

  const filled = (rows, value) => new Float32Array(width * rows).fill(value);
  const row = (token) => [0, 1].map((end) => (tokens.indexOf(token) + end) * width);
  // “a” points away from every other token, and so towards what follows it.
  const embeddings = filled(tokens.length, 1).fill(-1, ...row('<0x61>'));
  const output = filled(tokens.length, 0)
    .fill(1, ...row('<0x61>'))
    .fill(-1, ...row(isEndless ? '<0x62>' : '</s>'));
  const matrices = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const tensors = [
    ['token_embd', embeddings],
    ['output', output],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, filled(1, 1)]),
    ...matrices.map((name) => [`blk.0.${name}`, filled(width, 0)]),
  ];

  let offset = 0;
  const directory = tensors.flatMap(([name, values]) => {
    const shape = values.length === width ? [width] : [width, values.length / width];
    const at = (offset += values.byteLength) - values.byteLength;
    return [text(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(at)];
  });
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    ...[u32(3), u64(tensors.length), u64(metadata.length)],
    ...metadata.map(entry),
    ...directory,
  ]);
  const padding = Buffer.alloc((alignment - (head.length % alignment)) % alignment);
  return Buffer.concat([head, padding, ...tensors.map(([, values]) => bytesOf(values))]);
}
