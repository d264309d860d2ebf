import * as acp from '@agentclientprotocol/sdk';
import type { Quirks } from '../../agents/known-agent';
import type { SessionPort } from '../runtime';
import { field } from './loose-json';
import { elicitationResponse, questionOf } from './questions';
import { toolPatch } from './tool-calls';
import { signalsIn, type Signal } from './turns/signals';

export interface AgentListener extends Pick<SessionPort, 'ask'> {
  onUpdate(notification: acp.SessionNotification): void;
  onSignal(signal: Signal): void;
  drain(sessionId: unknown): Drained;
}

export interface Drained {
  readonly items: readonly { readonly content: acp.ContentBlock[] }[];
  readonly hasQueuedPrompt: false;
}

export const nothingDrained: Drained = { items: [], hasQueuedPrompt: false };

export const deafListener: AgentListener = {
  ask: () => Promise.resolve(null),
  onUpdate: () => undefined,
  onSignal: () => undefined,
  drain: () => nothingDrained,
};

/** Handles the requests that an agent may send. The SDK answers any other with "method not found". */
export function acpClient(listener: () => AgentListener, quirks: () => Quirks): acp.ClientApp {
  const onSignals = ({ params }: { params: Signal[] }): void => {
    for (const signal of params) listener().onSignal(signal);
  };
  return acp
    .client({ name: 'holdfast' })
    .onNotification('session/update', ({ params }) => listener().onUpdate(params))
    .onNotification('_claude/sdkMessage', signalsIn, onSignals)
    .onNotification('quota/status_update', signalsIn, onSignals)
    .onRequest(
      'craft/drainMidTurnQueue',
      (params: unknown) => field(params, 'sessionId'),
      ({ params }) => listener().drain(params),
    )
    .onRequest('session/request_permission', async ({ params, signal }) => {
      const toolId = params.toolCall.toolCallId;
      const options = params.options.map(({ optionId, name, kind }) => ({
        id: optionId,
        name,
        kind,
      }));
      const patch = toolPatch(params.toolCall, quirks());
      const deletesNewline = !!quirks().deletesNewline;
      const answer = await listener().ask(
        { kind: 'permission', toolId, patch, options, deletesNewline },
        signal,
      );
      return answer?.kind === 'option'
        ? { outcome: { outcome: 'selected', optionId: answer.optionId } }
        : { outcome: { outcome: 'cancelled' } };
    })
    .onRequest('elicitation/create', async ({ params, signal }) => {
      const question = questionOf(params);
      return elicitationResponse(question && (await listener().ask(question, signal)));
    });
}
