import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { Spinner } from '../ui/status';
import { everySecond, useNow } from '../ui/ticker';
import { describeDuration } from '../ui/times';
import { TranscriptStore } from './transcript-store';

/** A shorter silence is just a pause between steps, and is not shown. */
const silenceMs = 10_000;

export function WorkingLine({ sessionId }: { sessionId: string }): ReactNode {
  const session = useSession(sessionId);
  return session?.status === 'running' && <Times since={session.updatedAt} />;
}

function Times({ since }: { since: number }): ReactNode {
  const { state } = useStoreOf(TranscriptStore);
  const now = useNow(everySecond);
  // Round to seconds, so that each streamed chunk does not cause a render.
  const heardAt = useStore(state, ({ items }) =>
    Math.ceil(Math.max(since, ...items.map(({ changedAt }) => changedAt ?? 0)) / 1000),
  );
  const isFlooding = useStore(
    state,
    ({ activity }) => Object.keys(activity?.tails ?? {}).length > 0,
  );
  const retry = useStore(state, ({ activity }) => activity?.retry);
  const silence = isFlooding ? 0 : now - heardAt * 1000;
  return (
    <p className="flex h-8 items-center gap-2 text-soft tabular-nums">
      <Spinner /> Working for {describeDuration(now - since)}
      {retry && <span className="text-warn">· {retry}</span>}
      {!retry && silence >= silenceMs && ` · silent for ${describeDuration(silence)}`}
    </p>
  );
}
