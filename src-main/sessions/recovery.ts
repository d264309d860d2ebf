import type { Log } from '../database/log';
import type { Host } from '../hosts/host';
import type { ProcessLedger } from '../hosts/process-ledger';
import type { Catalog } from './catalog';
import type { Journal } from './journal';
import { messageKey } from './projection';

/** Gives each turn that the last launch left running its ending. */
export function interruptTurns(catalog: Catalog, journal: Journal): void {
  for (const { id, turnId } of catalog.unendedTurns()) {
    catalog.endTurn(id, turnId, 'interrupted');
    if (!journal.item(id, messageKey(turnId))) continue;
    const text = 'Holdfast closed unexpectedly during this turn.';
    journal.append(id, turnId, [{ type: 'ending', outcome: 'interrupted', text }]);
  }
}

/** Reaps what earlier launches left on a host, once, and tells each session what is still there. */
export function hostCleaner(
  ledger: ProcessLedger,
  journal: Journal,
  log: Log,
): (host: Host) => Promise<void> {
  const cleanings = new Map<Host, Promise<void>>();

  const clean = async (host: Host): Promise<void> => {
    for (const { sessionId, pid, reason } of await ledger.reapAbandoned(host)) {
      const text =
        reason === 'unverified'
          ? `Process ${pid} may be left from this session. It is unverified, so it was not ended.`
          : `Process ${pid} is left from this session and could not be ended.`;
      try {
        journal.append(sessionId, null, [{ type: 'notice', severity: 'warning', text }]);
      } catch (error) {
        log(text, error);
      }
    }
  };

  return (host) => {
    const cleaning = cleanings.get(host) ?? clean(host);
    cleanings.set(host, cleaning);
    cleaning.catch(() => cleanings.delete(host));
    return cleaning;
  };
}
