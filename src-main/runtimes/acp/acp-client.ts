import * as acp from '@agentclientprotocol/sdk';
import type { SessionPort } from '../runtime';
import { elicitationResponse, questionOf } from './questions';
import { toolPatch } from './tool-calls';

/** What an agent may ask of Holdfast. The SDK answers anything else with "method not found". */
export function acpClient(
  port: Pick<SessionPort, 'ask'>,
  onUpdate: (notification: acp.SessionNotification) => void,
): acp.ClientApp {
  return acp
    .client({ name: 'holdfast' })
    .onNotification('session/update', ({ params }) => onUpdate(params))
    .onRequest('session/request_permission', async ({ params, signal }) => {
      const toolId = params.toolCall.toolCallId;
      const options = params.options.map(({ optionId, name, kind }) => ({
        id: optionId,
        name,
        kind,
      }));
      const patch = toolPatch(params.toolCall);
      const answer = await port.ask({ kind: 'permission', toolId, patch, options }, signal);
      return answer?.kind === 'option'
        ? { outcome: { outcome: 'selected', optionId: answer.optionId } }
        : { outcome: { outcome: 'cancelled' } };
    })
    .onRequest('elicitation/create', async ({ params, signal }) => {
      const question = questionOf(params);
      return elicitationResponse(question && (await port.ask(question, signal)));
    });
}
