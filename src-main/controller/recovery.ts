import type { Log } from '../base/log';
import type { Leftover } from '../hosts/processes/process-ledger';
import type { Turns } from '../sessions/turns';
import type { Journal } from '../transcript/journal';

/** Gives each turn that the last launch left running its ending. When that was is not known. */
export function interruptTurns(turns: Turns, journal: Journal): void {
  for (const turn of turns.unended()) {
    turns.end(turn, { outcome: 'interrupted', endedAt: null }, () => {
      if (turn.position === null) return;
      const text = 'Holdfast closed unexpectedly during this turn.';
      journal.append(turn.sessionId, turn.id, [{ type: 'ending', outcome: 'interrupted', text }]);
    });
  }
}

/** Tells a session of a process of an earlier launch that had to be left running. */
export function reportLeftover(
  { sessionId, pid, reason }: Leftover,
  journal: Journal,
  log: Log,
): void {
  const text =
    reason === 'unverified'
      ? `Process ${pid} may be left from this session. It is unverified, so it was not ended.`
      : `Process ${pid} is left from this session and could not be ended.`;
  try {
    if (sessionId) journal.notice(sessionId, 'warning', text);
  } catch (error) {
    log(text, error);
  }
}
