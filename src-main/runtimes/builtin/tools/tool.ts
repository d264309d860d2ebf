import type { JSONSchema7, LanguageModelV4FunctionTool } from '@ai-sdk/provider';
import { z } from 'zod';
import type { Grant } from '#contract/session';
import type { ToolCall } from '#contract/transcript';
import { pathRulesOf } from '../../../base/path-rules';
import { sha256 } from '../../../base/sha256';
import { shortened } from '../../../base/shortened';
import type { Context, ToolResult } from '../context';

/** How much of a result the model is given. */
export const resultCharacters = 40_000;

export interface CallContext {
  readonly signal: AbortSignal;
  readonly files: Readonly<Context['files']>;
  readonly show: (patch: Partial<ToolCall>) => void;
}

/** Exactly what a call will do, worked out before permission is asked, with nothing changed yet. */
export interface Plan {
  readonly shown: Partial<ToolCall>;
  /** It needs no permission in any mode. */
  readonly isHarmless?: boolean;
  /** What the user can allow for the rest of the session. */
  readonly grant?: Grant;
  run(onOutput: (text: string) => void): Promise<ToolResult>;
}

/** Whatever a tool throws goes back to the model as the call's error. */
export interface Tool {
  readonly definition: LanguageModelV4FunctionTool;
  /** It is an MCP server's, and the agent can do without it. */
  readonly isForeign?: boolean;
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

/** It covers a later call only if all of `subject` is the same. */
export function grantFor(label: string, ...subject: string[]): Grant {
  return { id: sha256(JSON.stringify(subject)), label: shortened(label, 200) };
}

export function completed(text: string, file?: ToolResult['file']): ToolResult {
  return { status: 'completed', text, file };
}

/** By the rules of the workspace's host, which need not be this machine's. */
export function resolveIn(cwd: string, file: string): string {
  // It would make a folder named ~ in the project, which is dangerous to clean up.
  if (/^~($|[/\\])/.test(file)) throw new Error('~ is not expanded. Give the absolute path.');
  return pathRulesOf(cwd).resolve(cwd, file);
}
