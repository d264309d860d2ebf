import { ListTree, Settings2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Scope } from '#contract/review';
import { useStoreOf } from '../base/use-store-of';
import { Panel } from '../navigation/panel';
import { IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';
import { ChangeSummaries } from './change-summaries';
import { scopeChoices } from './scope-choices';
import { useReview } from './use-review';

const switches = {
  isSplit: 'Side by side',
  wraps: 'Wrap lines',
  ignoresSpace: 'Ignore white space',
};

export function PanelToolbar(): ReactNode {
  const panel = useStoreOf(Panel);
  const layout = useStore(panel.layout);
  const { listsFiles } = layout;
  const options = useMenu('View options', () =>
    (['isSplit', 'wraps', 'ignoresSpace'] as const).map((key) => ({
      label: switches[key],
      isOn: layout[key],
      run: () => panel.change({ [key]: !layout[key] }),
    })),
  );

  return (
    <div data-actions="Changes" className="flex h-10 shrink-0 items-center gap-0.5 border-b px-2">
      <ScopeField />
      <IconButton
        icon={ListTree}
        label="List of files"
        aria-pressed={listsFiles}
        className="ml-auto aria-pressed:bg-chosen"
        onClick={() => panel.change({ listsFiles: !listsFiles })}
      />
      <IconButton icon={Settings2} label="View options" {...options.trigger} />
      {options.popup}
    </div>
  );
}

function ScopeField(): ReactNode {
  const review = useReview();
  const scope = useStore(review.state, (state) => state.scope);
  const base = useStore(review.listings.state, ({ repository }) => repository?.base);
  const turns = useStore(useStoreOf(ChangeSummaries).state, ({ summary }) => summary?.turns) ?? [];

  const choices = new Map<string, { name: string; scope: Scope }>(
    scopeChoices(base).map((choice) => [choice.scope.kind, choice]),
  );
  for (const { turnId, message, isRunning } of turns) {
    const name = `${isRunning ? 'Running' : 'Turn'}: ${message}`;
    choices.set(turnId, { name, scope: { kind: 'turn', turnId } });
  }
  const value = (scope?.kind === 'turn' && scope.turnId) || (scope?.kind ?? 'session');
  if (scope && !choices.has(value)) choices.set(value, { name: 'An earlier turn', scope });

  return (
    <select
      aria-label="Scope"
      value={value}
      className="field-sizing-content h-7 min-w-0 truncate rounded-md bg-page px-1.5 font-medium hover:bg-well"
      onChange={({ currentTarget }) => {
        const chosen = choices.get(currentTarget.value);
        if (chosen) review.setScope(chosen.scope);
      }}
    >
      {[...choices].map(([id, { name }]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
