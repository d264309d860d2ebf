// The commands with which the model does a task, and brings about the task's mishaps.
import { configurations } from '../agents/support/configurations';
import type { ToolCall } from '../agents/support/model-server';
import { fileOf, mishapOf, type PlannedSession, type Task } from './plan';
import { untilExists, type Project } from './project';

function shell({ agent }: PlannedSession, command: string): ToolCall {
  if (agent === 'builtin') return { tool: 'shell', input: { command } };
  return configurations[agent].shell(command);
}

export function callsFor(session: PlannedSession, task: Task, project: Project): ToolCall[] {
  if (task.startsWith('wake') && !mishapOf(session, 'wake')?.writes) return [];

  const file = fileOf(session.name, task);
  const signal = (suffix: string) => project.signal(`${file}.${suffix}`);
  const commands = [`echo ${file} >> ${file}`, `echo ${file} >> ${project.signal('commands')}`];
  const wake = mishapOf(session, 'wake', task);
  const breakage = mishapOf(session, 'breakage');
  if (breakage?.at === task) commands.push(`touch ${file}.rotten`);
  if (breakage?.fixedBy === task) commands.push(`rm ${fileOf(session.name, breakage.at)}.rotten`);
  if (wake?.when === 'checking') commands.push(`touch ${signal('armed')}`);
  if (mishapOf(session, 'kill', task)) commands.push(`echo $$ > ${signal('pid')}`, 'sleep 3600');

  const work = shell(session, commands.join('; '));
  if (!wake) return [work];
  const input = { command: untilExists(signal('fired')), run_in_background: true };
  return [{ tool: 'Bash', input }, work];
}
