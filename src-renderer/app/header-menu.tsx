import { Ellipsis } from 'lucide-react';
import type { ReactNode, RefObject } from 'react';
import type { Session, Workspace } from '#contract/session';
import { useStoreOf } from '../base/use-store-of';
import { ProjectActions } from '../library/project-actions';
import { SessionActions } from '../library/session-actions';
import { ChangeSummaries } from '../review/change-summaries';
import { IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';
import type { MenuEntry } from '../ui/menu-entry';
import { actionOf } from '../ui/page-actions';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { describeUsage } from './usage-meter';

interface HeaderMenuProps {
  readonly header: RefObject<HTMLElement | null>;
  readonly session: Session | undefined;
  readonly workspace: Workspace | undefined;
}

/**
 * The Actions menu. It starts with the header's parts that are hidden for lack of room, so that
 * they stay reachable.
 */
export function HeaderMenu({ header, session, workspace }: HeaderMenuProps): ReactNode {
  const sessions = useStoreOf(SessionActions);
  const projects = useStoreOf(ProjectActions);
  const worktrees = useStoreOf(WorktreeActions);
  const summaries = useStoreOf(ChangeSummaries);

  const overflowEntries = (): MenuEntry[] => {
    const parts = [...(header.current?.querySelectorAll<HTMLElement>('[data-part][hidden]') ?? [])];
    const isHidden = (kind: string): boolean => parts.some(({ dataset }) => dataset.part === kind);
    const details = [
      isHidden('project') && workspace?.name,
      isHidden('branch') &&
        (session?.worktree?.branch ?? summaries.state.getState().summary?.branch),
      isHidden('usage') && session?.usage && `Context ${describeUsage(session.usage)}`,
    ].filter(Boolean);
    // The worktree's button is left out, because its actions are in this menu anyway.
    const buttons = parts
      .filter((part) => part instanceof HTMLButtonElement)
      .filter(({ disabled, dataset }) => !disabled && dataset.part !== 'branch');
    return [
      ...(details.length > 0 ? [{ note: details.join(' · ') }] : []),
      ...buttons.map(actionOf),
    ];
  };
  const menu = useMenu('Actions', () =>
    [
      overflowEntries(),
      session ? sessions.actionsFor([session]) : [],
      session && workspace ? worktrees.actionsFor(session, workspace) : [],
      workspace ? projects.actionsFor(workspace, session?.id ?? null) : [],
    ]
      .filter((group) => group.length > 0)
      .flatMap((group, index) => (index > 0 ? ['separator' as const, ...group] : group)),
  );

  return (
    <>
      <IconButton icon={Ellipsis} label="Actions" {...menu.trigger} />
      {menu.popup}
    </>
  );
}
