import { FileDiff } from 'lucide-react';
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
  const { listed } = useStore(changeSummaries.state);
  const { added, removed } = listed ?? session ?? { added: 0, removed: 0 };
  const hasLines = added + removed > 0;

  return (
    <Button
      look="quiet"
      data-part="changes"
      data-command="changes"
      aria-label="Changes"
      aria-description={hasLines ? `${added} lines added, ${removed} removed` : undefined}
      aria-expanded={isOpen}
      title={`Changes (${withModifier(commands.changes.keys)})`}
      className="px-1.5!"
      onClick={() => panel.toggle('changes')}
    >
      <FileDiff />
      <span data-part="label" className="flex items-center gap-1.5">
        Changes {hasLines && <LineCounts added={added} removed={removed} />}
      </span>
    </Button>
  );
}
