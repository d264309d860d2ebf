import { counted } from '#contract/amounts';
import { isUnderWay } from '#contract/checks';
import { describeTime } from '#contract/describe-time';
import type { Session } from '#contract/session';
import type { CheckRuns } from '../checks/check-runs';
import type { Controllers } from '../controller/controllers';
import type { OperationStore } from '../operations/operation-store';
import type { Catalog } from '../sessions/catalog';
import type { BusyTerminal, Terminals } from '../terminals/terminals';

export interface WorkParts {
  readonly controllers: Controllers;
  readonly operations: OperationStore;
  readonly catalog: Catalog;
  readonly terminals: Terminals;
  readonly checkRuns: CheckRuns;
}

/** One line for each session and each terminal that quitting would stop. */
export interface Work {
  readonly sessions: readonly string[];
  readonly terminals: readonly string[];
}

export async function workOf(parts: WorkParts, sessions: readonly Session[]): Promise<Work | null> {
  const terminals = (await parts.terminals.busy()).map(describeTerminal);
  const isAny = sessions.length + terminals.length > 0;
  return isAny ? { sessions: sessions.map(describeWork), terminals } : null;
}

export function describeTerminal({ place, command }: BusyTerminal): string {
  return `Terminal in ${clipped(place)}: ${clipped(command)}`;
}

/** The sessions that run a turn or a check, have messages queued, or have processes in the background. */
export function sessionsWithWork({
  controllers,
  operations,
  catalog,
  checkRuns,
}: WorkParts): Session[] {
  const queued = operations.inPhases(['queued']).filter(({ snapshot }) => snapshot);
  const ids = new Set([
    ...controllers.activeSessionIds(),
    ...checkRuns.sessionIds(),
    ...queued.map(({ sessionId }) => sessionId),
  ]);
  return [...ids].flatMap((id) => catalog.find(id) ?? []);
}

/** A session's title and what it is doing, for a dialog or the tray's menu. */
export function describeWork({
  title,
  status,
  turnId,
  waitsUntil,
  heldMessages,
  background,
  check,
}: Session): string {
  const name = clipped(title);
  if (turnId) return `${name}: ${status === 'waiting' ? 'waiting for you' : 'running'}`;
  if (isUnderWay(check)) return `${name}: its check is running`;
  if (waitsUntil) return `${name}: goes on at ${describeTime(waitsUntil)}`;
  if (status === 'failed' || status === 'interrupted') return `${name}: ${status}`;
  if (background.length > 0) return `${name}: a command runs in the background`;
  if (check === 'failed') return `${name}: its check failed`;
  return `${name}: ${heldMessages > 0 ? `${counted(heldMessages, 'message')} held` : 'finished'}`;
}

function clipped(text: string): string {
  return text.length > 50 ? `${text.slice(0, 49).toWellFormed()}…` : text;
}
