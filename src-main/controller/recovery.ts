import type { Log } from '../base/log';
import type { Host } from '../hosts/host';
import type { ProcessLedger } from '../hosts/processes/process-ledger';
import type { Catalog } from '../sessions/catalog';
import type { Journal } from '../transcript/journal';
import { messageKey } from '../transcript/projection';

/** Gives each turn that the last launch left running its ending. */
export function interruptTurns(catalog: Catalog, journal: Journal): void {
  for (const { id, turnId } of catalog.unendedTurns()) {
    catalog.endTurn(id, turnId, 'interrupted', () => {
      if (!journal.item(id, messageKey(turnId))) return;
      const text = 'Holdfast closed unexpectedly during this turn.';
      journal.append(id, turnId, [{ type: 'ending', outcome: 'interrupted', text }]);
    });
  }
}

/** Once for each connection, reaps what was left on a host, and tells sessions of any survivor. */
export function hostCleaner(
  ledger: ProcessLedger,
  journal: Journal,
  log: Log,
): (host: Host) => Promise<void> {
  const cleanings = new WeakMap<AbortSignal, Promise<void>>();

  const clean = async (host: Host): Promise<void> => {
    for (const { sessionId, pid, reason } of await ledger.reapAbandoned(host)) {
      const text =
        reason === 'unverified'
          ? `Process ${pid} may be left from this session. It is unverified, so it was not ended.`
          : `Process ${pid} is left from this session and could not be ended.`;
      try {
        if (sessionId) {
          journal.append(sessionId, null, [{ type: 'notice', severity: 'warning', text }]);
        }
      } catch (error) {
        log(text, error);
      }
    }
  };

  return (host) => {
    const connection = ledger.lossOf(host);
    const cleaning = cleanings.get(connection) ?? clean(host);
    cleanings.set(connection, cleaning);
    cleaning.catch(() => cleanings.delete(connection));
    return cleaning;
  };
}
