import { commandIds, commands } from '#contract/commands';
import { isBlank } from '#contract/draft';
import { listedShelves } from '#contract/session';
import type { Stores } from '../app/stores';
import { shelfLabels } from '../sidebar/rows';
import { withModifier } from '../ui/keys';

export interface PaletteEntry {
  readonly id: string;
  readonly label: string;
  readonly hint?: string;
  readonly run: () => unknown;
}

/** Everything that can be done from the page that is shown. */
export function paletteActions(stores: Stores): PaletteEntry[] {
  const { navigation, library, sessions, projects, connection, toasts } = stores;
  const { workspaces, sessions: known } = library.state.getState();
  const { editor } = navigation;
  const { sessionId, workspaceId = '', role } = editor?.stored ?? {};
  const session = known.get(sessionId ?? '');
  const workspace = workspaces.get(workspaceId);
  const canKeep = editor && !session && role === 'active' && !isBlank(editor.content);

  const entries: Omit<PaletteEntry, 'id'>[] = [
    ...commandIds
      .filter((id) => id !== 'palette' && (id !== 'find' || session))
      .map((id) => {
        const { label, keys } = commands[id];
        return { label, hint: keys ? withModifier(keys) : undefined, run: stores.commands[id] };
      }),
    ...(session?.turnId ? [{ label: 'Stop the turn', hint: 'Esc', run: stores.stopTurn }] : []),
    ...(canKeep
      ? [{ label: 'Keep this draft for later', run: () => navigation.keepForLater(editor) }]
      : []),
    ...(session ? sessions.actionsFor([session]) : []).map((one) => ({
      ...one,
      hint: 'This session',
    })),
    ...(workspace ? projects.actionsFor(workspace, sessionId ?? null) : []).map((one) => ({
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
      run: () => toasts.report(connection.once('changeSetting', { key: ['theme'], value })),
    })),
  ];
  return entries.map((entry, index) => ({ ...entry, id: `action ${index}` }));
}
