import { useEffect, useState } from 'react';
import { commandIds, commands, type CommandId } from '#contract/commands';
import { listedShelves } from '#contract/session';
import { projectSettings } from '#contract/settings';
import { ownCommands } from '#contract/own-commands';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { Library } from '../library/library';
import { ProjectActions } from '../library/project-actions';
import { SessionActions } from '../library/session-actions';
import { shelfLabels } from '../library/shelves';
import { useSetup } from '../library/use-library';
import { RunCommands } from '../terminal/run-commands';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { Navigation } from '../navigation/navigation';
import { Panel } from '../navigation/panel';
import { TurnControls } from '../operations/turn-controls';
import { landingSteps, stepLabels } from '../publishing/landing-steps';
import { Publisher } from '../publishing/publisher';
import { takeStep } from '../publishing/take-step';
import { scopeChoices } from '../review/scope-choices';
import { Undoing } from '../undo/undoing';
import { SettingsStore } from '../settings/settings-store';
import { afterFrame } from '../ui/after-frame';
import { withModifier } from '../ui/keys';
import { toolbarActions } from '../ui/page-actions';
import { Toasts } from '../ui/toasts';
import { Commands } from './commands';

export interface PaletteEntry {
  readonly id: string;
  readonly label: string;
  readonly hint?: string;
  readonly run: () => unknown;
}

const forWaitingCard: readonly CommandId[] = ['waiting-card', 'reject-with-reason'];

export function usePaletteActions(): PaletteEntry[] {
  const navigation = useStoreOf(Navigation);
  const library = useStoreOf(Library);
  const sessions = useStoreOf(SessionActions);
  const projects = useStoreOf(ProjectActions);
  const worktrees = useStoreOf(WorktreeActions);
  const panel = useStoreOf(Panel);
  const turns = useStoreOf(TurnControls);
  const settings = useStoreOf(SettingsStore);
  const toasts = useStoreOf(Toasts);
  const undoing = useStoreOf(Undoing);
  const runCommands = useStoreOf(RunCommands);
  const publisher = useStoreOf(Publisher);
  const setup = useSetup();
  const runs = useStoreOf(Commands).byId;
  const { workspaces, sessions: known } = library.state.getState();
  const editor = useShownEditor();
  const { sessionId, workspaceId } = editor.stored;
  const session = known.get(sessionId ?? '');
  const workspace = workspaces.get(workspaceId);
  // Ctrl+Tab or a notification can change the page behind the palette. The actions of the page before it
  // would then act on a session that is no longer on screen, so they are dropped and read again.
  const [read, setRead] = useState(() => ({ editor, actions: toolbarActions() }));
  const isOutdated = read.editor !== editor;
  useEffect(() => {
    if (isOutdated) afterFrame(() => setRead({ editor, actions: toolbarActions() }));
  }, [isOutdated, editor]);

  const entries: Omit<PaletteEntry, 'id'>[] = [
    ...commandIds
      .filter((id) => id !== 'palette' && (id !== 'find' || session))
      .filter((id) => !forWaitingCard.includes(id) || session?.status === 'waiting')
      .map((id) => {
        const { label, keys } = commands[id];
        return { label, hint: keys ? withModifier(keys) : undefined, run: runs[id] };
      }),
    ...(session?.turnId
      ? [{ label: 'Stop the turn', hint: 'Esc', run: () => turns.stop(editor) }]
      : []),
    ...(session ? ownCommands : []).map(({ id, name, description }) => ({
      label: description,
      hint: `/${name}`,
      run: () => undoing.propose({ kind: id }),
    })),
    ...Object.entries(projectSettings(setup, workspace?.path ?? null).run ?? {}).map(
      ([name, line]) => ({ label: `Run ${name}`, hint: line, run: () => runCommands.start(name) }),
    ),
    ...(workspace?.path ? landingSteps : [])
      .filter((step) => !step.startsWith('apply'))
      .map((step) => ({
        label: stepLabels[step],
        hint: 'Git',
        run: () => takeStep(publisher, step),
      })),
    ...(isOutdated ? [] : read.actions),
    ...((session ?? workspace?.path) ? scopeChoices() : []).map(({ name, scope }) => ({
      label: `Changes: ${name}`,
      run: () => panel.show({ scope }),
    })),
    ...(session && workspace
      ? [...sessions.actionsFor([session]), ...worktrees.actionsFor(session, workspace)]
      : []
    ).map((one) => ({
      ...one,
      hint: 'This session',
    })),
    ...(workspace ? projects.actionsFor(workspace, sessionId) : []).map((one) => ({
      ...one,
      hint: workspace?.name,
    })),
    ...[...workspaces.values()].map(({ id, name }) => ({
      label: `Start a session in ${name}`,
      run: () => navigation.newSession(id),
    })),
    ...listedShelves.map((shelf) => ({
      label: `Show ${shelfLabels[shelf].toLowerCase()}`,
      run: () => library.showShelf(shelf),
    })),
    ...['light', 'dark', 'system'].map((value) => ({
      label: `Use the ${value} theme`,
      run: () => toasts.report(settings.change(['theme'], value)),
    })),
  ];
  // A toolbar's button can do the same as an entry above it.
  return entries
    .filter(({ label }, index) => entries.findIndex((one) => one.label === label) === index)
    .map((entry) => ({ ...entry, id: `action ${entry.label}` }));
}
