import { z } from 'zod';
import type { Field } from '#contract/session';
import type { BlobStore } from '../../../attachments/blob-store';
import type { Command } from '../../../hosts/host';
import type { ProcessScope } from '../../../hosts/processes/process-scope';
import type { SessionPort } from '../../runtime';
import { fileTools } from './file-tools';
import { searchTools } from './search-tools';
import { shellTool } from './shell-tool';
import { completed, defineTool, type Tool } from './tool';

export function ownTools(
  scope: ProcessScope,
  port: Pick<SessionPort, 'emit' | 'ask'>,
  blobs: BlobStore,
  environment: () => Command['env'],
): Tool[] {
  return [
    ...fileTools(scope.folder, blobs),
    ...searchTools(scope.folder),
    shellTool(scope, environment),
    planTool(port),
    questionTool(port),
  ];
}

function planTool(port: Pick<SessionPort, 'emit'>): Tool {
  const step = z.object({
    content: z.string().min(1),
    status: z.enum(['pending', 'in_progress', 'completed']),
  });
  return defineTool(
    'plan',
    'Show the user your plan for a task of several steps. Give all of it again whenever a step begins or ends.',
    { steps: z.array(step).max(50) },
    ({ steps }) => ({
      shown: { title: 'Update the plan', kind: 'think' },
      isHarmless: true,
      run() {
        port.emit({ type: 'plan', planId: '', steps });
        return Promise.resolve(completed('The plan is shown.'));
      },
    }),
  );
}

function questionTool(port: Pick<SessionPort, 'ask'>): Tool {
  return defineTool(
    'question',
    'Ask the user something that only they can decide, and wait for the answer.',
    { question: z.string().min(1), choices: z.array(z.string().min(1)).max(20).default([]) },
    ({ question, choices }) => ({
      shown: { title: question, input: question, kind: 'think' },
      isHarmless: true,
      async run() {
        const field: Field = {
          id: 'answer',
          name: 'Answer',
          required: true,
          initial: null,
          type: choices.length > 0 ? 'one' : 'text',
          choices: choices.map((name) => ({ id: name, name })),
        };
        const request = { message: question, fields: [field], url: null };
        const answer = await port.ask({ kind: 'question', ...request });
        return answer?.kind === 'values'
          ? completed(`The user answered: ${String(answer.values.answer)}`)
          : {
              status: 'interrupted',
              text: `The user ${answer ? 'declined to' : 'did not'} answer.`,
            };
      },
    }),
  );
}
