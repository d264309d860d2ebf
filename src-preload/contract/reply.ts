export type RefusalReason =
  | 'conflict'
  | 'invalid'
  | 'not_found'
  | 'not_running'
  | 'too_large'
  | 'storage'
  | 'unavailable'
  | 'internal';

export interface Refusal {
  readonly ok: false;
  readonly reason: RefusalReason;
  /** Written for the user. */
  readonly message: string;
}

export type Reply<Value> = { readonly ok: true; readonly value: Value } | Refusal;

/** Thrown in main to roll back and decline a request. The page receives it as a `Refusal`. */
export class Refused extends Error {
  constructor(
    readonly reason: RefusalReason,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
