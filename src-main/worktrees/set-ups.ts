import { projectSettings } from '#contract/settings';
import { planOf, type WorktreePlan } from '#contract/worktree';
import type { Draft } from '#contract/draft';
import type { WorktreeSetUps } from '../operations/worktree-set-ups';
import type { WorktreeParts } from './worktree-parts';

/** Tracks each worktree's set-up command, which is due until it has been started once. */
export class SetUps implements WorktreeSetUps {
  constructor(
    private readonly parts: Pick<WorktreeParts, 'worktrees' | 'workspaces' | 'settings'>,
  ) {}

  planFor({ workspaceId, sessionId, content }: Draft): WorktreePlan | null {
    const { settings, workspaces } = this.parts;
    const { path } = workspaces.get(workspaceId);
    if (sessionId || !path) return null;
    return planOf(content.worksIn, projectSettings(settings.current, path).worktree);
  }

  commandFor(sessionId: string): string | undefined {
    const { worktrees, workspaces, settings } = this.parts;
    settings.refresh();
    const { path } = workspaces.get(worktrees.needed(sessionId).workspaceId);
    return projectSettings(settings.current, path).setup;
  }

  owedBy(sessionId: string): string | undefined {
    const { setUp, isUntrusted } = this.parts.worktrees.ofSession(sessionId) ?? {};
    return setUp === 'owed' && !isUntrusted ? this.commandFor(sessionId) : undefined;
  }

  noteStarted(sessionId: string): void {
    const { id, setUp } = this.parts.worktrees.needed(sessionId);
    this.parts.worktrees.update(id, {
      setUp: setUp === 'owed' ? 'begun' : setUp,
      lacksSetUp: true,
    });
  }

  noteSucceeded(sessionId: string): void {
    this.parts.worktrees.update(this.parts.worktrees.needed(sessionId).id, { lacksSetUp: false });
  }

  noteMessage(sessionId: string): void {
    const worktree = this.parts.worktrees.ofSession(sessionId);
    if (worktree && (worktree.setUp !== 'over' || worktree.lacksSetUp)) {
      this.parts.worktrees.update(worktree.id, { setUp: 'over', lacksSetUp: false });
    }
  }
}
