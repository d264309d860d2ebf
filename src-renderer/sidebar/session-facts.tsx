import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '#contract/session';
import { LineCounts } from '../content/line-counts';
import { useSetup } from '../library/use-library';
import { everyMinute, useNow } from '../ui/ticker';
import { describeAge } from '../ui/times';

/** A session row's second line. It lies over the link and not in it, whose name stays the title. */
export function SessionFacts({ session }: { session: Session }): ReactNode {
  const { profile, updatedAt, added, removed, background, parentId } = session;
  const agent = useSetup().agents.find(({ id }) => id === profile?.agent)?.name;
  const age = describeAge(updatedAt, useNow(everyMinute));
  const [port] = background.flatMap(({ ports = [] }) => ports);

  return (
    <p className="pointer-events-none absolute inset-x-2 bottom-1 flex items-center gap-2 text-xs text-soft">
      <span className="min-w-0 flex-1 truncate">
        {[parentId && 'Fork', agent, age].filter(Boolean).join(' · ')}
      </span>
      {background.length > 0 && (
        <span className="flex items-center gap-0.5 text-good">
          <Activity role="img" aria-label="Left running" className="size-3" />
          {port && `:${port}`}
        </span>
      )}
      {added + removed > 0 && <LineCounts added={added} removed={removed} />}
    </p>
  );
}
