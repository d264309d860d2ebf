import { useState, type ReactNode } from 'react';
import type { Reply } from '#contract/reply';
import { Callout } from './callout';

/** Tracks whether a form's request is in flight, and why the last request was refused. */
export function useRequest() {
  const [state, setState] = useState<'idle' | 'busy' | { problem: string }>('idle');

  /** The reply's value, or undefined if it was refused. */
  async function make<Value>(request: Promise<Reply<Value>>): Promise<Value | undefined> {
    setState('busy');
    const reply = await request;
    setState(reply.ok ? 'idle' : { problem: reply.message });
    return reply.ok ? reply.value : undefined;
  }

  const problem: ReactNode = typeof state === 'object' && (
    <Callout tone="error" role="alert">
      {state.problem}
    </Callout>
  );
  return { make, problem, isBusy: state === 'busy' };
}
