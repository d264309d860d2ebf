import { z } from 'zod';
import type { SessionPort } from '../../runtime';
import { completed, defineTool, type Tool } from './tool';

export function planTool(port: Pick<SessionPort, 'emit'>): Tool {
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
