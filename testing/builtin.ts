import { expect, onTestFinished } from 'vitest';
import { Main, scratchForTest } from './in-process';
import { ModelServer } from './model-server';

/** A main process and a window, in Vitest, whose default is the built-in agent on a new server. A request that breaks a real server's rules fails the test. */
export async function launchBuiltin({
  api = 'openai',
  model = {},
  provider = {},
  settings = {},
  ...options
} = {}) {
  const server = await ModelServer.start();
  onTestFinished(() => server.stop());
  const scratch = scratchForTest();
  const isHosted = provider.baseUrl?.startsWith('https:');
  scratch.settings({
    permissionMode: 'allow',
    ...server.settings(api, model, provider),
    ...settings,
  });
  const main = new Main(scratch, { fetch: isHosted ? server.fetch : fetch, ...options });
  onTestFinished(() => expect(server.refusals).toEqual([]));
  return { server, scratch, main, window: await main.window() };
}

export function resume(window) {
  const { turnId } = window.stores.transcript.state.getState().items.at(-1);
  const { profile } = window.editor.content;
  return window.request('resumeTurn', { sessionId: window.sessionId, turnId, profile });
}

export const toolsIn = (window) => window.items.filter(({ type }) => type === 'tool');

/** What the model is told of each call. */
export async function results({ server, window }, ...calls) {
  server.reply(...calls);
  await window.turn('go');
  return server.said('tool').slice(-calls.length);
}
