import { KeyedLocks } from '../base/keyed-locks';

/** One lock for each session, ignoring the case of its id. No turn starts while the lock is held. */
export class SessionLocks extends KeyedLocks {
  override hold<Value>(sessionId: string, work: () => Value | Promise<Value>): Promise<Value> {
    return super.hold(sessionId.toLowerCase(), work);
  }

  override released(sessionId: string): Promise<void> | undefined {
    return super.released(sessionId.toLowerCase());
  }
}
