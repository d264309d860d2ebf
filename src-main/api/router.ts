import { messageOf, Refused, type Refusal, type Reply } from '#contract/reply';
import { requests, type Payload, type RequestName, type Result } from '#contract/requests';
import type { Log } from '../base/log';
import { storageFailure } from '../database/storage-failure';
import type { Client } from './audience';

type Returned<Value> = Value | (null extends Value ? void : never);

export type Handlers = {
  readonly [Name in RequestName]: (
    payload: Payload<Name>,
    client: Client,
  ) => Returned<Result<Name>> | Promise<Returned<Result<Name>>>;
};

export type Route = (client: Client, name: unknown, payload: unknown) => Promise<Reply<unknown>>;

/** The returned function validates a request against the contract and calls its handler. It never throws. */
export function createRouter(handlers: Handlers, log: Log): Route {
  return async (client, name, payload) => {
    try {
      if (!isRequestName(name)) throw new Refused('invalid', 'There is no such request.');
      const parsed = requests[name].payload.safeParse(payload);
      if (!parsed.success) {
        const [issue] = parsed.error.issues;
        throw new Refused(
          'invalid',
          `${[name, ...(issue?.path ?? [])].join('.')}: ${issue?.message}`,
        );
      }
      const handle = handlers[name] as (payload: unknown, client: Client) => unknown;
      return { ok: true, value: (await handle(parsed.data, client)) ?? null };
    } catch (error) {
      if (!(error instanceof Refused)) log(`The request ${String(name)} failed`, error);
      return refusalOf(error);
    }
  };
}

function isRequestName(name: unknown): name is RequestName {
  return typeof name === 'string' && Object.hasOwn(requests, name);
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof Refused) return { ok: false, reason: error.reason, message: error.message };
  const storage = storageFailure(error);
  return {
    ok: false,
    reason: storage ? 'storage' : 'internal',
    message: storage ?? messageOf(error),
  };
}
