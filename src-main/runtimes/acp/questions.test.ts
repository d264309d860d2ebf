import { expect, test } from 'vitest';
import { launch, until } from '../../../testing/in-process';

async function asked(params: object) {
  const { window, agent } = await launch();
  agent.on('go', { request: 'elicitation/create', params: { message: 'Which?', ...params } });
  await window.send('go');
  const answered = async () => (await until(() => agent.seen('answer')[0])).result;
  return { window, answered };
}

test('each kind of field becomes a control, with its choices and its default', async () => {
  const properties = {
    name: { type: 'string', default: 'Old oak' },
    soil: { type: 'string', oneOf: [{ const: 'c', title: 'Clay' }] },
    pests: { type: 'array', items: { type: 'string', enum: ['moth'] } },
    tools: { type: 'array', items: { anyOf: [{ const: 's', title: 'Saw' }] } },
    height: { type: 'number' },
    felled: { type: 'boolean', default: false },
  };
  const { window, answered } = await asked({ mode: 'form', requestedSchema: { properties } });
  expect((await until(() => window.activity.asks[0])).fields).toMatchObject([
    { type: 'text', name: 'name', initial: 'Old oak' },
    { type: 'one', choices: [{ id: 'c', name: 'Clay' }] },
    { type: 'many', choices: [{ id: 'moth' }] },
    { type: 'many', choices: [{ id: 's', name: 'Saw' }] },
    { type: 'number' },
    { type: 'boolean', initial: false },
  ]);
  await window.answer({ kind: 'declined' });
  expect(await answered()).toEqual({ action: 'decline' });
});

test('a request to visit a page shows its address', async () => {
  const url = 'https://example.invalid/sign-in';
  const { window } = await asked({ mode: 'url', elicitationId: 'e', url });
  expect(await until(() => window.activity.asks[0])).toMatchObject({ url, fields: [] });
});

test('a kind of request that has no form is cancelled, so the agent does not wait', async () => {
  const { answered } = await asked({ mode: '_telepathy' });
  expect(await answered()).toEqual({ action: 'cancel' });
});
