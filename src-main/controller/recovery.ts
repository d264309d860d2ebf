// Records what a crash left behind. `parts.ts` ends the turns at start-up, before any new turn can begin.
//
// Invariant: no turn from an earlier launch is shown as running, and none is run again. If the endings cannot
// be stored, start-up fails and the next launch tries again.
import type { Log } from '../base/log';
import type { Leftover } from '../hosts/processes/process-ledger';
import type { Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';

export const crashText = 'Holdfast closed unexpectedly during this turn.';

/** Ends each turn that the previous launch left running. The end time stays null, because it is not known. */
export function interruptTurns(turns: Turns, journal: Journal): void {
  for (const turn of turns.unended()) {
    turns.end(turn, { outcome: 'interrupted', endedAt: null }, () => {
      if (turn.position === null) return;
      journal.append(turn.sessionId, turn.id, [
        { type: 'ending', outcome: 'interrupted', text: crashText },
      ]);
    });
  }
}

/** Warns in a session's transcript about a process from an earlier launch that Holdfast left running. */
export function reportLeftover(
  { sessionId, pid, reason }: Leftover,
  journal: Journal,
  log: Log,
): void {
  const text =
    reason === 'unverified'
      ? `Process ${pid} may belong to this session. Holdfast could not confirm that, so it left the process running.`
      : `Process ${pid} from this session is still running. Holdfast could not end it.`;
  try {
    if (sessionId) journal.notice(sessionId, 'warning', text);
  } catch (error) {
    log(text, error);
  }
}
