import { z } from 'zod';
import type { Field } from '#contract/session';
import type { SessionPort } from '../../runtime';
import { completed, defineTool, type Tool } from './tool';

export function questionTool(port: Pick<SessionPort, 'ask'>): Tool {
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
