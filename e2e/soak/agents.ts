import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { ModelServer } from '../support/model-server';
import type { Delivery } from '../support/once';
import type { Random } from '../support/random';
import type { Scratch } from '../support/scratch';
import { noteCount, template } from './repository';
import { lettersIn, shellLog } from './user';

const append = `echo "agent $$" >> notes/$(($$ % ${noteCount}))`;
/** Enough files for a kill to fall inside their undo. Each is moved in whole. */
const remake = `mkdir -p made ~/$$; for n in $(seq 20); do cp ~/template ~/$$/$$-$n; done
  rm -f made/*; mv ~/$$/* made; rmdir ~/$$`;

const tool = { sessionUpdate: 'tool_call', toolCallId: 'work', title: 'Work' };
const scripts = [
  [{ say: 'At once.' }],
  [{ work: append }, { pause: 300 }, { say: 'After a silence.' }],
  [{ work: remake }, { work: append }, { say: 'Rewritten.' }],
  Array.from({ length: 25 }, () => [{ say: 'More **words**. ' }, { pause: 15 }]).flat(),
  [{ update: tool }, { run: 'exec sleep 600' }, { pause: 300 }, { say: 'It is running.' }],
];

/** A branch is named after a message, and git's output names the branch. */
const marksIn = (text: string): string[] => lettersIn(text.replace(/holdfast\/\S+/g, ''));

/** The ACP agent, the built-in agent's model and the shell: what they do, and what has reached them. */
export class Agents {
  readonly #toModel: Delivery[] = [];

  constructor(
    private readonly scratch: Scratch,
    server: ModelServer,
    random: Random,
  ) {
    const { providers } = server.settings('openai', { contextWindow: 10_000_000 });
    scratch.settings({ providers, permissionMode: 'allow' });
    // An agent that does not end with its stdin leaves the guardian something to end.
    scratch.agent.plan({ otherwise: scripts, lingers: true, steering: 'push' });
    scratch.write(`home/${shellLog}`, '');

    server.otherwise = ({ messages }) => {
      this.#hear(messages);
      server.requests.length = 0;
      if (messages.at(-1).role === 'tool') return [{ text: 'Done.' }];
      const file = { path: `made/built-${this.#toModel.length}`, content: template };
      return random.pick([
        [{ text: 'Slowly, ' }, () => delay(300), { text: 'then.' }],
        [{ call: 'write', input: file }],
        [{ call: 'shell', input: { command: `${append}; sleep 0.2` } }],
      ]);
    };
  }

  get counts() {
    const { agent } = this.scratch;
    return {
      prompts: agent.prompts.length,
      modelRequests: this.#toModel.length,
      commands: this.#commands.length,
    };
  }

  get deliveries(): Delivery[] {
    const { agent } = this.scratch;
    const prompts = [...agent.prompts, ...agent.seen('steered')].map(
      ({ sessionId, text, prompt }) => {
        const own = prompt.findIndex((block) => block.text === text);
        const told = marksIn(JSON.stringify(prompt.toSpliced(own, 1)));
        return { agentSessionId: sessionId, typed: marksIn(text), told };
      },
    );
    const commands = this.#commands.map((line) => ({ typed: lettersIn(line), told: [] }));
    return [...prompts, ...this.#toModel, ...commands];
  }

  /** The ACP agent that was started last, of those that are still this test's own processes. */
  get livingPid(): number | undefined {
    const ours = this.scratch.processes();
    return this.scratch.agent.seen('start').findLast(({ pid }) => ours.includes(pid))?.pid;
  }

  /** A model remembers nothing, so each request is a session of its own, with its message last. */
  #hear(messages) {
    const marks = messages.map(({ role, text }) => (role === 'user' ? marksIn(text) : []));
    const newest = marks.findLastIndex(
      ({ length }, at) => length > 0 && !messages[at].text.startsWith('<context>'),
    );
    const isAnswered = messages.slice(newest).some(({ role }) => role !== 'user');
    this.#toModel.push({
      agentSessionId: `request ${this.#toModel.length}`,
      typed: isAnswered ? [] : marks.splice(newest, 1)[0],
      told: marks.flat(),
    });
  }

  get #commands(): string[] {
    return fs.readFileSync(`${this.scratch.home}/${shellLog}`, 'utf8').split('\n').slice(0, -1);
  }
}
