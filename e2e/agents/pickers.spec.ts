import { configurations, type AgentId } from './support/configurations';
import { expect, test } from './support/real-agent';

/** For each picker that an agent fills: a choice's label, and how that choice shows at the model. */
interface Choices {
  readonly model: [label: RegExp, id: RegExp];
  /** The effort that the model is asked for, from a request in the agent's dialect. */
  readonly effort?: [label: RegExp, read: (request) => unknown];
  /** A mode that adds these words to the request, and its picker if that is not Mode. */
  readonly mode?: [label: RegExp, words: RegExp, picker?: string];
}

const chatEffort = (request) => request.reasoning_effort;

const choices: Record<AgentId, Choices> = {
  claude: {
    model: [/^Sonnet/, /sonnet/],
    effort: [/^High/, (request) => request.output_config.effort],
    mode: [/^Plan/, /Plan mode is active/],
  },
  codex: {
    model: [/^5\.5/, /^gpt-5\.5$/],
    effort: [/^High/, (request) => request.reasoning.effort],
    mode: [/^Codex’s full access/, /`sandbox_mode` is `danger-full-access`/, 'Permissions'],
  },
  pi: { model: [/other/, /^other$/], effort: [/high/, chatEffort] },
  opencode: {
    model: [/other/, /^other$/],
    effort: [/^High/, chatEffort],
    mode: [/^plan/, /Plan mode ACTIVE/],
  },
  qwen: {
    model: [/other/, /^other$/],
    effort: [/^High/, (request) => request.reasoning?.effort],
    mode: [/^Plan/, /Plan mode is active/],
  },
  gemini: {
    model: [/^gemini-3\.8-flash/, /^gemini-3\.8-flash$/],
    mode: [/^Plan/, /Active Approval Mode: Plan/],
  },
};

for (const [id, { model: other, effort, mode }] of Object.entries(choices)) {
  test(`${configurations[id].name} obeys its pickers`, async ({ install, model, holdfast }) => {
    const agent = install(id as AgentId);
    const app = await holdfast.openProject();
    await agent.reply(app, 'Name one tree', 'A quince.');
    const pids = await agent.pids();

    await app.pick('Model', other[0]);
    await agent.reply(app, 'Name a second tree', 'A medlar.');
    expect(model.request('Name one tree').model).not.toMatch(other[1]);
    expect(model.request('Name a second tree').model).toMatch(other[1]);

    // The efforts on offer are those of the model that the agent now has.
    await expect(app.button(/^Effort: /)).toHaveCount(effort ? 1 : 0);
    await expect(app.button(/^Mode: /)).toHaveCount(mode && !mode[2] ? 1 : 0);
    const before = model.rawRequest('Name a second tree');
    if (effort) await app.pick('Effort', effort[0]);
    if (mode) await app.pick(mode[2] ?? 'Mode', mode[0]);
    await agent.reply(app, 'Name a third tree', 'A damson.');
    const after = model.rawRequest('Name a third tree');

    if (effort) {
      expect(effort[1](before)).not.toBe('high');
      expect(effort[1](after)).toBe('high');
    }
    if (mode) {
      const hasWords = (request) => mode[1].test(JSON.stringify(request));
      expect([before, after].map(hasWords)).toEqual([false, true]);
    }
    expect(await agent.pids()).toEqual(pids);
    // An agent's remark on a change must not pass for part of a reply.
    const replies = app.transcript.getByRole('article').filter({ hasNotText: /^Name/ });
    await expect(replies).toHaveText(['A quince.', 'A medlar.', 'A damson.']);
  });
}
