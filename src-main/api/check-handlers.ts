import type { Handlers } from './router';
import type { Services } from './services';

export function checkHandlers({ checks }: Services) {
  return {
    readCheck: (request) => checks.readCheck(request),
    readCheckOutput: (request) => checks.readCheckOutput(request),
    verifyPasses: () => checks.verifyPasses(),
    listCheckCommands: (request) => checks.listCheckCommands(request),
    runCheck: (request) => checks.runCheck(request),
    stopCheck: (request) => checks.stopCheck(request),
    writeFixMessage: (request) => checks.writeFixMessage(request),
    startBisect: (request) => checks.startBisect(request),
    endBisect: (request) => checks.endBisect(request),
  } satisfies Partial<Handlers>;
}
