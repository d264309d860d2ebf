import { flushSync } from 'react-dom';
import type { Checks } from '../checks/checks';
import type { CommandId } from '#contract/commands';
import type { PanelTab } from '#contract/review';
import { focusWaitingCard } from '../asks/card-focus';
import { togglePlan, type PlanParts } from '../composer/pickers/plan-mode';
import { needingUser } from '../library/attention';
import type { Importing } from '../library/importing';
import type { LibraryParts } from '../library/session-actions';
import type { SessionSearch } from '../library/session-search';
import type { History } from '../navigation/history';
import type { Overlay } from '../navigation/overlays';
import type { Panel } from '../navigation/panel';
import type { Files } from '../files/files';
import type { Terminals } from '../terminal/terminals';
import type { Finder } from '../transcript/finder';
import { pressButtonOf } from '../ui/page-actions';

interface CommandParts extends LibraryParts, PlanParts {
  readonly importing: Importing;
  readonly search: SessionSearch;
  readonly finder: Finder;
  readonly panel: Panel;
  readonly files: Files;
  readonly checks: Checks;
  readonly history: History;
  readonly terminals: Terminals;
}

export class Commands {
  readonly byId: Readonly<Record<CommandId, () => unknown>>;
  /** Shows the terminal if it is hidden, and puts the focus in it. */
  readonly openTerminal: () => void;

  constructor(parts: CommandParts) {
    const { connection, toasts, navigation, overlays, library, history, terminals } = parts;
    const show = (overlay: Overlay) => (): void => overlays.open(overlay);
    const onPage = (act: () => unknown) => (): unknown => {
      // Draw the page first, because a hidden or covered element cannot take the focus.
      flushSync(() => {
        overlays.close();
        parts.panel.unmaximize();
      });
      return act();
    };
    const toggle = (tab: PanelTab) => (): void => {
      overlays.close();
      parts.panel.toggle(tab);
    };
    const press = (command: CommandId, ifAbsent: string): (() => unknown) =>
      onPage(() => pressButtonOf(command) || toasts.show(ifAbsent));

    this.openTerminal = onPage(() => terminals.open());
    this.byId = {
      'new-session': onPage(() => navigation.newSession()),
      'new-window': () => {
        const draftId = navigation.draft?.id;
        return draftId && toasts.report(connection.once('openWindow', { draftId }));
      },
      'open-project': show({ kind: 'open-project' }),
      import: () => parts.importing.start(),
      'bring-in': show({ kind: 'bring-in' }),
      palette: () =>
        overlays.shown?.kind === 'palette' ? overlays.close() : overlays.open({ kind: 'palette' }),
      find: onPage(() => parts.finder.open()),
      search: onPage(() => {
        library.changeSidebar({ isHidden: false });
        parts.search.askForFocus();
      }),
      'open-file': show({ kind: 'open-file' }),
      'save-file': () => parts.files.saveShown(),
      changes: toggle('changes'),
      files: toggle('files'),
      preview: toggle('preview'),
      terminal: () => (terminals.isOpen ? terminals.hide() : this.openTerminal()),
      check: () => parts.checks.run(),
      plan: onPage(() => togglePlan(parts)),
      model: press('model', 'This agent offers no choice of model.'),
      permissions: press('permissions', 'A shell command has no permissions to choose.'),
      'waiting-card': onPage(() => focusWaitingCard() || toasts.show('No request is waiting.')),
      'reject-with-reason': press('reject-with-reason', 'No request is waiting to be rejected.'),
      sidebar: () =>
        library.changeSidebar({ isHidden: !library.state.getState().sidebar.isHidden }),
      'next-needed': onPage(() => {
        const needing = needingUser(library.state.getState().sessions);
        const shown = needing.findIndex(({ id }) => id === navigation.draft?.sessionId);
        const next = needing[(shown + 1) % needing.length];
        return next
          ? navigation.open({ sessionId: next.id })
          : toasts.show('No session needs you.');
      }),
      back: onPage(() => history.step(-1)),
      forward: onPage(() => history.step(1)),
      settings: show({ kind: 'settings' }),
      shortcuts: show({ kind: 'shortcuts' }),
      logs: () => toasts.report(connection.once('openLogs', {})),
    };
  }
}
