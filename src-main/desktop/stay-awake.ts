import { powerSaveBlocker } from 'electron';
import { isUnderWay } from '#contract/checks';
import { isLimitResume } from '#contract/operation';
import type { Audience } from '../api/audience';

/** Keeps the machine from sleeping while an agent works, a check runs or a turn waits to resume. The screen may still go dark. */
export function stayAwakeForTurns(audience: Audience): void {
  /** By the id of the session or the operation that needs the machine awake. */
  const blockers = new Map<string, number>();
  const keepAwake = (id: string, isNeeded: boolean): void => {
    const blocker = blockers.get(id);
    if (isNeeded) {
      blockers.set(id, blocker ?? powerSaveBlocker.start('prevent-app-suspension'));
    } else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker);
      blockers.delete(id);
    }
  };

  audience.observe((event) => {
    if (event.type === 'session') {
      const { id, turnId, status, check } = event.session;
      keepAwake(id, turnId ? status !== 'waiting' : isUnderWay(check));
    } else if (event.type === 'operation') {
      const { operation } = event;
      keepAwake(operation.id, operation.phase === 'queued' && isLimitResume(operation));
    }
  });
}
