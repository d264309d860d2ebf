/** Where a failure goes that no user action is waiting on. Never give it a prompt or a key. */
export type Log = (what: string, error?: unknown) => void;
