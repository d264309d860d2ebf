import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { ModelServer } from '../../testing/model-server';
import type { Delivery } from '../support/once';
import type { Random } from '../../testing/random';
import type { Scratch } from '../../testing/scratch';
import { questionAside, type HeardAside } from './asides';
import { edgeMs, type CallLog } from './calls';
import { checkCommand } from './checks';
import { lineCount, noteCount, template } from './repository';
import { lettersIn, shellLog, thinking } from './user';
import { wakeUpMark } from './wake-ups';

const appendTo = (note: number) => `echo "agent $$" >> notes/${note}`;
/** Enough files for a kill to fall inside their undo. Each is moved in whole. */
const remake = `mkdir -p made ~/$$; for n in $(seq 20); do cp ~/template ~/$$/$$-$n; done
  rm -f made/*; mv ~/$$/* made; rmdir ~/$$`;

/** It never ends. It is a search, so that the user's saves beside it are outside any call that can write. */
const openCall = { sessionUpdate: 'tool_call', toolCallId: 'work', title: 'Work', kind: 'search' };

const thinkingMs = edgeMs + 150;

/** A branch is named after a message, and git's output names the branch. */
const marksIn = (text: string): string[] => lettersIn(text.replace(/holdfast\/\S+/g, ''));

/** The ACP agent, the built-in agent's model and the shell: what they do, and what has reached them. */
export class Agents {
  readonly heardAside: HeardAside[] = [];
  readonly #toModel: Delivery[] = [];
  /** By message: the note that the built-in agent is to change after it has thought. */
  readonly #notesToChange = new Map<string, number>();
  #lastLine = 0;

  constructor(
    private readonly scratch: Scratch,
    server: ModelServer,
    private readonly random: Random,
    private readonly calls: CallLog,
  ) {
    const { providers } = server.settings('openai', { contextWindow: 10_000_000 });
    const projects = { [scratch.project]: { check: checkCommand } };
    scratch.settings({ providers, projects, permissionMode: 'allow' });
    // An agent that does not end with its stdin leaves the guardian something to end.
    scratch.agent.plan({ lingers: true, steering: 'push', reportsState: true });
    scratch.agent.open('always');
    this.renewScripts();
    scratch.write(`home/${shellLog}`, '');

    server.otherwise = ({ messages, body }) => {
      server.requests.length = 0;
      if (messages.some(({ text }) => text.includes(questionAside))) return this.#aside(messages);
      this.#hear(messages);
      for (const message of body.messages) calls.endModelCall(message.tool_call_id);
      return messages.at(-1).role === 'tool' ? [{ text: 'Done.' }] : this.#modelReply(messages);
    };
  }

  /** Picks new files and lines for the ACP agent to change. */
  renewScripts() {
    const note = () => this.random.below(noteCount);
    const append = () => ({ command: appendTo(note()), asks: true });
    const otherwise = [
      [{ say: 'At once.' }],
      [this.#change(note()), { pause: 300 }, { say: 'After a silence.' }],
      [{ command: remake, asks: true }, append(), { say: 'Rewritten.' }],
      Array.from({ length: 25 }, () => [{ say: 'More **words**. ' }, { pause: 15 }]).flat(),
      [{ update: openCall }, { run: 'exec sleep 600' }, { pause: 300 }, { say: 'It is running.' }],
      this.#waking(),
    ];
    this.scratch.agent.plan({ otherwise, scripts: {} });
  }

  /** On this message, either agent thinks for long enough that a save is clear of its calls, and then changes the note. */
  thinkOn(message: string, note: number) {
    const before = this.random.below(2) ? [this.#change(note), { pause: edgeMs }] : [];
    const thought = [{ say: thinking }, { pause: thinkingMs }];
    this.scratch.agent.on(message, ...before, ...thought, this.#change(note));
    this.#notesToChange.set(message, note);
  }

  /** On this message, either agent asks for permission to change the note. */
  askOn(message: string, note: number) {
    this.scratch.agent.on(message, { ...this.#change(note), asks: true });
    this.#notesToChange.set(message, note);
  }

  /** On this message, the ACP agent writes twenty new files. */
  remakeOn(message: string) {
    this.scratch.agent.on(message, { command: remake, asks: true });
  }

  /** After its answer to this message, the ACP agent wakes by itself. */
  wakeAfter(message: string) {
    this.scratch.agent.on(message, ...this.#waking());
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
      ({ sessionId, text, prompt, at }) => {
        const own = prompt.findIndex((block) => block.text === text);
        const told = marksIn(JSON.stringify(prompt.toSpliced(own, 1)));
        return { agentSessionId: sessionId, typed: marksIn(text), told, at };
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

  /**
   * A command asks for permission, and an edit reports its hunk. With neither, nobody could tell the
   * call's work from what the user saved in the same file just before.
   */
  #change(note: number) {
    if (this.random.below(3) === 0) return { command: appendTo(note), asks: true };
    const from = `line ${this.random.below(lineCount)}\n`;
    const to = `${from}agent ${++this.#lastLine}\n`;
    return { edit: `notes/${note}`, from, to, asks: this.random.below(2) === 0 };
  }

  #aside(messages) {
    const aside = { isAsked: messages.at(-1).text.trimEnd().endsWith(questionAside), isOpen: true };
    this.heardAside.push(aside);
    const answered = delay(1000).then(() => void (aside.isOpen = false));
    return [{ text: 'Yes, ' }, () => answered, { text: 'it is.' }];
  }

  #waking() {
    const command = `${appendTo(this.random.below(noteCount))} ${wakeUpMark}`;
    const work = [{ say: 'Awake.' }, { pause: 150 }, { command, asks: true }, { pause: 150 }];
    const wake = { wake: work, after: 'always', onlyIfIdle: true };
    return [{ say: 'I will be back.' }, { later: [{ pause: 100 + this.random.below(500) }, wake] }];
  }

  #modelReply(messages) {
    const [, folder] = messages
      .map(({ text }) => /The workspace is (\S+)\. /.exec(text))
      .findLast(Boolean);
    const call = (name: string, input: object) => (writer) =>
      writer.call(this.calls.beginModelCall(folder), name, JSON.stringify(input));
    const append = (note: number) => call('shell', { command: `${appendTo(note)}; sleep 0.2` });

    const note = this.#notesToChange.get(messages.at(-1).text);
    if (note !== undefined) return [{ text: thinking }, () => delay(thinkingMs), append(note)];
    return this.random.pick([
      [{ text: 'Slowly, ' }, () => delay(300), { text: 'then.' }],
      [call('write', { path: `made/built-${this.#toModel.length}`, content: template })],
      [append(this.random.below(noteCount))],
    ]);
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
      at: Date.now(),
    });
  }

  get #commands(): string[] {
    return fs.readFileSync(`${this.scratch.home}/${shellLog}`, 'utf8').split('\n').slice(0, -1);
  }
}
