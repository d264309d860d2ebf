import type { JSONSchema7, LanguageModelV4FunctionTool } from '@ai-sdk/provider';
import { z } from 'zod';
import type { Grant } from '#contract/session';
import type { ToolCall } from '#contract/transcript';
import { pathRulesOf } from '../../../base/path-rules';
import { sha256 } from '../../../base/sha256';
import { shortened } from '../../../base/shortened';
import type { Context, ToolResult } from '../context';

/** The most characters of a tool's result that are sent to the model. */
export const resultCharacters = 40_000;

export interface CallContext {
  readonly signal: AbortSignal;
  readonly files: Readonly<Context['files']>;
  readonly show: (patch: Partial<ToolCall>) => void;
}

/** Exactly what a call will do. A plan is made before permission is asked, so it must change nothing. */
export interface Plan {
  readonly shown: Partial<ToolCall>;
  /** True if the call needs no permission in any mode. */
  readonly isHarmless?: boolean;
  /** What the user can allow for the rest of the session. */
  readonly grant?: Grant;
  run(onOutput: (text: string) => void): Promise<ToolResult>;
}

/** Whatever a tool throws goes back to the model as the call's error. */
export interface Tool {
  readonly definition: LanguageModelV4FunctionTool;
  /** True for an MCP server's tool, which may be dropped if the model's API rejects it. */
  readonly isFromMcp?: boolean;
  plan(input: unknown, context: CallContext): Plan | Promise<Plan>;
}

export function defineTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  plan: (input: z.infer<z.ZodObject<Shape>>, context: CallContext) => Plan | Promise<Plan>,
): Tool {
  const schema = z.object(shape);
  const inputSchema = z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }) as JSONSchema7;
  return {
    definition: { type: 'function', name, description, inputSchema },
    plan(input, context) {
      const { data, error } = schema.safeParse(input);
      if (error) throw new Error(`The arguments are not valid:\n${z.prettifyError(error)}`);
      return plan(data, context);
    },
  };
}

/** Builds an "always allow" grant, which covers a later call only if the whole of `subject` is the same. */
export function grantFor(label: string, ...subject: string[]): Grant {
  return { id: sha256(JSON.stringify(subject)), label: shortened(label, 200) };
}

export function completed(text: string, file?: ToolResult['file']): ToolResult {
  return { status: 'completed', text, file };
}

/** Resolves a path by the rules of the workspace's host, which may differ from this machine's. */
export function resolveIn(cwd: string, file: string): string {
  // Taken literally, `~` would create a folder of that name in the project, which is dangerous to delete.
  if (/^~($|[/\\])/.test(file)) throw new Error('~ is not expanded. Give the absolute path.');
  return pathRulesOf(cwd).resolve(cwd, file);
}
