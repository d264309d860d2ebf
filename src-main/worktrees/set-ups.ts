import { defaultProfile, type ResolvedProfile } from '#contract/profile';
import { projectSettings } from '#contract/settings';
import { planOf, type WorktreePlan } from '#contract/worktree';
import type { Draft } from '#contract/draft';
import type { TurnRequest } from '../controller/turn';
import type { Worktrees } from '../sessions/worktree-records';
import type { SettingsFile } from '../settings/settings-file';
import type { WorkspaceStore } from '../workspaces/workspace-store';

export interface SetUpParts {
  readonly worktrees: Worktrees;
  readonly workspaces: WorkspaceStore;
  readonly settings: SettingsFile;
}

/** The worktree that a draft's first message asks for. */
export function worktreePlanOf(
  { settings, workspaces }: Omit<SetUpParts, 'worktrees'>,
  { workspaceId, sessionId, content }: Draft,
): WorktreePlan | null {
  const { path } = workspaces.get(workspaceId);
  if (sessionId || !path) return null;
  return planOf(content.worksIn, projectSettings(settings.current, path).worktree);
}

/** The projects' set-up commands. A worktree is owed its own until that has once been started. */
export class SetUps {
  constructor(private readonly parts: SetUpParts) {}

  commandFor(sessionId: string): string | undefined {
    const { worktrees, workspaces, settings } = this.parts;
    settings.refresh();
    const { path } = workspaces.get(worktrees.needed(sessionId).workspaceId);
    return projectSettings(settings.current, path).setup;
  }

  /** The command that has to run before a session's next message. */
  owedBy(sessionId: string): string | undefined {
    const isOwed = this.parts.worktrees.ofSession(sessionId)?.setUp === 'owed';
    return isOwed ? this.commandFor(sessionId) : undefined;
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

  /** From here on, what changes in the worktree is its session's work. */
  noteMessage(sessionId: string): void {
    const worktree = this.parts.worktrees.ofSession(sessionId);
    if (worktree && (worktree.setUp !== 'over' || worktree.lacksSetUp)) {
      this.parts.worktrees.update(worktree.id, { setUp: 'over', lacksSetUp: false });
    }
  }
}

export function setUpRequest(command: string): Omit<TurnRequest, 'id' | 'sessionId' | 'hooks'> {
  const profile: ResolvedProfile = { ...defaultProfile, permissionMode: 'ask', mcpServers: [] };
  // `![` would begin a Markdown image.
  const message = { text: `!${command.replace(/^\[/, ' [')}`, attachments: [], isSetUp: true };
  return { operationId: null, message, profile, ceiling: 'allow' };
}
