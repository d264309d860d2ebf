import { KeyedLocks } from '../base/keyed-locks';

/** One lock for each session, in any spelling of its id. No turn starts while it is held. */
export class SessionLocks extends KeyedLocks {
  override hold<Value>(sessionId: string, work: () => Value | Promise<Value>): Promise<Value> {
    return super.hold(sessionId.toLowerCase(), work);
  }

  override released(sessionId: string): Promise<void> | undefined {
    return super.released(sessionId.toLowerCase());
  }
}
