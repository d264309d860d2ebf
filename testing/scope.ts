import { randomUUID } from 'node:crypto';
import { ProcessScope } from '../src-main/hosts/processes/process-scope';

/** A scope with no ledger behind it. */
export function scopeOn(host, cwd: string) {
  return new ProcessScope({ host, cwd }, `test:${randomUUID()}`, {
    lost: new AbortController().signal,
    clean: async () => undefined,
    guard: async () => undefined,
    record: () => undefined,
  });
}
