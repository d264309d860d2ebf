/** Logs a failure that no user action is waiting for. Never pass it a prompt or an API key. */
export type Log = (what: string, error?: unknown) => void;
