import { noLongerWaiting } from '../controller/turn/asks';
import type { Handlers } from './router';
import type { Services } from './services';

export function sessionHandlers(services: Services) {
  const { queue, catalog, journal, operations, controllers, dispatcher, sentComments } = services;
  return {
    begin(request) {
      const begun = queue.begin(request);
      sentComments.noteSent(request.draftId, begun.operation.message);
      if (!request.notBefore) services.autoChecks.noteSentByUser(begun.operation.sessionId);
      return begun;
    },
    installAgent: queue.installAgent,
    changeOperation(request) {
      const operation = queue.changeOperation(request);
      if (request.action.kind === 'send-now' || request.action.kind === 'steer') {
        services.autoChecks.noteSentByUser(operation.sessionId);
      }
      return operation;
    },
    resumeTurn: queue.resumeTurn,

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
