import { saveLayout } from '../settings/layout';
import type { Desktop } from './desktop';
import type { Handlers } from './router';
import type { Services } from './services';

export function terminalHandlers({ terminalActions, database }: Services, desktop: Desktop) {
  return {
    openShell: (request) => terminalActions.openShell(request),
    runInTerminal: (request) => terminalActions.runInTerminal(request),
    signInInTerminal: (request) => terminalActions.signInInTerminal(request),
    repeatInTerminal: (request) => terminalActions.repeatInTerminal(request),
    startRunCommand: (request) => terminalActions.startRunCommand(request),
    stopTerminal: (request) => terminalActions.stopTerminal(request),
    closeTerminal: (request) => terminalActions.closeTerminal(request),
    listProjectScripts: (request) => terminalActions.listProjectScripts(request),
    setTerminalLayout: (layout) => saveLayout(database, 'terminal', layout),
    usesScreenReader: () => desktop.usesScreenReader(),
  } satisfies Partial<Handlers>;
}
