import { powerSaveBlocker } from 'electron';
import type { Audience } from '../api/audience';

/** Keeps the machine from sleeping while an agent works or a timed message waits. The screen may still go dark. */
export function stayAwakeForTurns(audience: Audience): void {
  const blockers = new Map<string, number>();
  audience.observe((event) => {
    if (event.type !== 'session') return;
    const { id, turnId, status, waitsUntil } = event.session;
    const blocker = blockers.get(id);
    if (turnId ? status !== 'waiting' : waitsUntil !== null) {
      blockers.set(id, blocker ?? powerSaveBlocker.start('prevent-app-suspension'));
    } else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker);
      blockers.delete(id);
    }
  });
}
