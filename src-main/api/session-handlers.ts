import { noLongerWaiting } from '../controller/asks';
import type { Controllers } from '../controller/controllers';
import { changeOperation } from '../operations/actions';
import { begin, installAgent, resumeTurn, type SenderParts } from '../operations/sender';
import type { Journal } from '../transcript/journal';
import type { Handlers } from './router';

export interface SessionHandlerParts extends SenderParts {
  readonly journal: Journal;
  readonly controllers: Controllers;
}

export function sessionHandlers(parts: SessionHandlerParts) {
  const { catalog, journal, operations, controllers, dispatcher } = parts;
  return {
    begin: (request) => begin(parts, request),
    installAgent: (request) => installAgent(parts, request),
    changeOperation: (request) => changeOperation(parts, request),
    resumeTurn: (request) => resumeTurn(parts, request),

    readSession({ sessionId, around }, client) {
      client.sessionId = catalog.get(sessionId).id;
      return {
        transcript: around ? journal.around(sessionId, around) : journal.page(sessionId),
        operations: operations.unsettled(sessionId),
        activity: controllers.activityOf(sessionId),
      };
    },
    readTranscript: ({ sessionId, position, side }) => journal.page(sessionId, position, side),

    stopTurn: ({ sessionId, turnId }) => dispatcher.stop(sessionId, turnId),
    answerAsk({ sessionId, askId, answer }) {
      const turn = dispatcher.runningTurn(sessionId);
      if (!turn) throw noLongerWaiting();
      turn.asks.answer(askId, answer);
    },
    stopProcess: ({ sessionId, processId }) => controllers.find(sessionId)?.stopProcess(processId),
  } satisfies Partial<Handlers>;
}
