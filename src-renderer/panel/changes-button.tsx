import { GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { commands } from '#contract/commands';
import type { Session } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { LineCounts } from '../content/line-counts';
import { Panel } from '../navigation/panel';
import { Button } from '../ui/button';
import { withModifier } from '../ui/keys';
import { ChangeSummaries } from '../review/change-summaries';

export function ChangesButton({ session }: { session: Session | undefined }): ReactNode {
  const panel = useStoreOf(Panel);
  const changeSummaries = useStoreOf(ChangeSummaries);
  const isOpen = useStore(panel.layout, (layout) => layout.isOpen && layout.tab === 'changes');
  const { summary, listed } = useStore(changeSummaries.state);
  const { added, removed } = listed ?? session ?? { added: 0, removed: 0 };
  const hasLines = added + removed > 0;

  return (
    <>
      {!session?.worktree && summary?.branch && (
        <span
          className="flex max-w-[22%] min-w-0 items-center gap-1 text-xs text-soft @max-sm:hidden"
          title={summary.branch}
        >
          <GitBranch role="img" aria-label="Branch" className="size-3.5" />
          <span className="truncate">{summary.branch}</span>
        </span>
      )}
      <Button
        look="quiet"
        aria-label="Changes"
        aria-description={hasLines ? `${added} lines added, ${removed} removed` : undefined}
        aria-expanded={isOpen}
        title={withModifier(commands.changes.keys)}
        onClick={() => panel.toggle('changes')}
      >
        Changes{' '}
        {hasLines && (
          <span className="contents @max-lg:hidden">
            <LineCounts added={added} removed={removed} />
          </span>
        )}
      </Button>
    </>
  );
}
