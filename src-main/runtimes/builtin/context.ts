import type { SharedV4ProviderMetadata as Metadata } from '@ai-sdk/provider';

/** The stored outcome of a step or tool call that has started, until its real result replaces this text. */
export const unknownOutcome = 'outcome unknown after interruption';

/** The stored outcome of a tool call that has not started yet. */
export const notBegun = 'The turn ended before this was run.';

export interface ImagePart {
  readonly name: string;
  readonly sha256: string;
  readonly mimeType: string;
}

export type UserPart = { readonly text: string; readonly attachedPath?: string } | ImagePart;

export interface ToolResult {
  readonly status: 'completed' | 'failed' | 'interrupted' | 'unknown';
  readonly text: string;
  readonly images?: readonly ImagePart[];
  /** True if the transcript already shows the full output. */
  readonly isShown?: boolean;
  /** The file that the call read or wrote, with its hash at that moment. */
  readonly file?: { readonly path: string; readonly sha256: string };
}

export interface Call {
  /** Holdfast's own id for the call. Some servers give every call the same `callId`. */
  readonly toolId: string;
  readonly callId: string;
  readonly name: string;
  readonly input: string;
  readonly metadata?: Metadata;
}

interface Reasoning {
  readonly text: string;
  readonly metadata?: Metadata;
}

/**
 * OpenAI labels each message of a reply as commentary or as the final answer. From gpt-5.3-codex on, a model
 * that does not get the labels back can mistake its commentary for an answer, and stop early.
 */
interface Phase {
  readonly phase: string;
}

/** The model's reply to one request. Each call holds its result, so the two cannot be separated. */
export interface Step {
  readonly role: 'step';
  readonly model: string;
  readonly reasoning: Reasoning[];
  readonly calls: (Call & { result: ToolResult })[];
  text: string;
  /**
   * The order in which reasoning, calls and text arrived. A number stands for that many characters of `text`.
   * A `Phase` labels the text after it. Steps stored by schema v4 lack this field.
   */
  readonly order?: ('reasoning' | 'call' | number | Phase)[];
  /** A hash of the request that this step answered. */
  readonly answered?: string;
  outcome: 'completed' | 'failed' | typeof unknownOutcome;
  /** The size of the context up to and including this step, as counted by the server. */
  tokens: number | null;
}

export interface SystemContext {
  readonly role: string;
  /** Contexts stored by schema v4 lack this field and `servers`. */
  readonly environment?: string;
  readonly instructions: string;
  /** The instructions that the MCP servers give for their tools. */
  readonly servers?: string;
  readonly profile: string;
}

export type ContextMessage =
  | { readonly role: 'user'; readonly parts: readonly UserPart[] }
  | { readonly role: 'update'; readonly change: Partial<SystemContext> }
  | Step;

export interface Context {
  /** The `agentSessionId` of the conversation that this context belongs to. */
  readonly thread: string;
  readonly baseline: SystemContext;
  readonly summary: string | null;
  readonly messages: ContextMessage[];
  /** Maps each path to the hash of the file as the model last saw it. */
  readonly files: Record<string, string>;
  /** The files and folders that the user attached by path. */
  attached?: string[];
}

/** The built-in agent's private journal entries. A `step` or `call` is written before its work begins. */
export type ContextRecord =
  | { readonly type: 'context'; readonly context: Context }
  | { readonly type: 'context-message'; readonly message: Exclude<ContextMessage, Step> }
  | ({ readonly type: 'step'; readonly outcome: typeof unknownOutcome } & Pick<
      Step,
      'model' | 'answered'
    >)
  | { readonly type: 'reasoning'; readonly reasoning: Reasoning }
  | ({ readonly type: 'phase' } & Phase)
  | {
      readonly type: 'call';
      readonly call: Call;
      readonly outcome: typeof notBegun | typeof unknownOutcome;
    }
  | { readonly type: 'result'; readonly toolId: string; readonly result: ToolResult }
  | ({ readonly type: 'step-end' } & Pick<Step, 'outcome' | 'tokens'>);

/** A reply's text is stored once, as `assistant` entries, which both the transcript and the context read. */
export type ContextEntry = ContextRecord | { readonly type: 'assistant'; readonly text: string };

export const contextEntryTypes: readonly ContextEntry['type'][] = [
  ...(['context', 'context-message', 'step', 'reasoning', 'phase'] as const),
  ...(['call', 'result', 'step-end', 'assistant'] as const),
];

/** Replays the journal from its last `context` entry to rebuild the conversation for the model. */
export function rebuildContext([first, ...entries]: readonly ContextEntry[]): Context | null {
  if (first?.type !== 'context') return null;
  const { messages, files } = first.context;

  for (const entry of entries) {
    const step = messages.at(-1);
    if (entry.type === 'context-message') {
      messages.push(entry.message);
      const parts = entry.message.role === 'user' ? entry.message.parts : [];
      const paths = parts.flatMap((part) => ('text' in part && part.attachedPath) || []);
      if (paths.length > 0) (first.context.attached ??= []).push(...paths);
    } else if (entry.type === 'step') {
      const { model, answered, outcome } = entry;
      messages.push({
        role: 'step',
        model,
        answered,
        outcome,
        order: [],
        reasoning: [],
        calls: [],
        text: '',
        tokens: null,
      });
    } else if (step?.role === 'step') {
      addToStep(step, entry);
      const file = entry.type === 'result' && entry.result.file;
      if (file) files[file.path] = file.sha256;
    }
  }
  return first.context;
}

function addToStep(step: Step, entry: ContextEntry): void {
  const { order = [] } = step;
  if (entry.type === 'assistant') {
    step.text += entry.text;
    order.push((typeof order.at(-1) === 'number' ? Number(order.pop()) : 0) + entry.text.length);
  }
  if (entry.type === 'phase') order.push({ phase: entry.phase });
  if (entry.type === 'reasoning') {
    step.reasoning.push(entry.reasoning);
    order.push('reasoning');
  }
  const callOf = (id: string) => step.calls.find(({ toolId }) => toolId === id);
  if (entry.type === 'call') {
    const known = callOf(entry.call.toolId);
    const status = entry.outcome === notBegun ? 'interrupted' : 'unknown';
    if (known) Object.assign(known, entry.call);
    else {
      step.calls.push({ ...entry.call, result: { status, text: entry.outcome } });
      order.push('call');
    }
  }
  if (entry.type === 'result') {
    const call = callOf(entry.toolId);
    if (call) call.result = entry.result;
  }
  if (entry.type === 'step-end') {
    step.outcome = entry.outcome;
    step.tokens = entry.tokens;
  }
}

/** The current system prompt: the baseline with every later update applied. */
export function systemInEffect({ baseline, messages }: Context): SystemContext {
  return messages.reduce(
    (system, message) => (message.role === 'update' ? { ...system, ...message.change } : system),
    baseline,
  );
}

/** False for a step that failed or was stopped before any output, which is not sent back to the model. */
export function hasContent(message: ContextMessage): boolean {
  return message.role !== 'step' || message.text.trim() !== '' || message.calls.length > 0;
}

export const charactersPerToken = 4;
const tokensPerImage = 1500;

export function estimateTokens(message: ContextMessage): number {
  // Skip `metadata`: its signatures and encrypted reasoning are long, but are not text that the model reads.
  const words = JSON.stringify(message, (key, value: unknown) =>
    key === 'metadata' ? undefined : value,
  );
  return words.length / charactersPerToken + imagesIn(message).length * tokensPerImage;
}

export function imagesIn(message: ContextMessage): readonly ImagePart[] {
  if (message.role === 'step') return message.calls.flatMap(({ result }) => result.images ?? []);
  return message.role === 'user' ? message.parts.filter((part) => 'sha256' in part) : [];
}

/** The context's size: the server's last token count, plus an estimate for what has been added since. */
export function tokensIn({ baseline, summary, messages }: Context): number {
  let tokens = JSON.stringify([baseline, summary]).length / charactersPerToken;
  for (const message of messages.filter(hasContent)) {
    if (message.role === 'step' && message.tokens) {
      const results = message.calls.map(({ result }) => result.text);
      tokens =
        message.tokens +
        results.join('').length / charactersPerToken +
        imagesIn(message).length * tokensPerImage;
    } else {
      tokens += estimateTokens(message);
    }
  }
  return Math.round(tokens);
}
