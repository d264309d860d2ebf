import { setTimeout as delay } from 'node:timers/promises';
import { expect } from '../support/app';
import { png } from '../../testing/png';
import type { Random } from '../../testing/random';
import type { Agents } from './agents';
import { edgeMs } from './calls';
import {
  backToComposer,
  choose,
  click,
  confirm,
  isShown,
  press,
  replaceText,
  soon,
} from './controls';
import type { Features } from './features';
import { lineCount, noteCount, type Repository } from './repository';
import type { Subject } from './subject';

/** Chinese and Korean letters. No key is pressed twice, so each one can be followed to its end. */
const alphabet = [
  [0x3400, 0x4dbf],
  [0x4e00, 0x9fff],
  [0xac00, 0xd7a3],
].flatMap(([first, last]) =>
  Array.from({ length: last - first + 1 }, (_, index) => String.fromCharCode(first + index)),
);

export const lettersIn = (text: string): string[] => text.match(/[\u3400-\ud7a3]/g) ?? [];

export const shellLog = 'commands.log';

/** What an agent says when it starts to think for long enough that the user can save a file. */
export const thinking = 'Thinking.';

/** A kill can leave a session in Ask mode, with a card that no window shows. Allow all answers that card. */
export async function allowAll(subject: Subject) {
  const { asking } = await subject.query({
    asking: `SELECT id FROM sessions WHERE permissionMode = 'ask'`,
  });
  for (const { id } of asking) {
    await subject.inPage(
      (sessionId) => window.holdfast.setPermissionMode({ sessionId, mode: 'allow' }),
      id,
    );
  }
}

/** The share with which `click` picks the last match. */
const last = 0.9999;

const permissionCard = '[aria-label="Permission request"]';
const worktreeSign = 'header [aria-label^="Worktree"]';

/** These are over in a moment, and leave the focus in the Composer. */
const keys = { type: 8, send: 8, steer: 2, paste: 2, shell: 1, stop: 1, edit: 5 };
const clicks = { navigate: 2, decide: 3, switchWindow: 2, switchAgent: 1, useWorktree: 1 };
const changes = { undo: 4, rewind: 2, comment: 1, commit: 1, apply: 2, archive: 1 };
const inTurns = { editWhileAgentThinks: 1, editAtCard: 1 };
const tools = { useEditor: 3, useTerminal: 2, runCheck: 1, sendLater: 2, preview: 1, askAside: 1 };
const actions = Object.entries({ ...keys, ...clicks, ...changes, ...inTurns, ...tools }).flatMap(
  ([name, weight]) => Array(weight).fill(name),
);

/** Uses the app at random. It removes nothing that it wrote, and leaves every dialog's ticks as they are. */
export class User {
  /** Every letter that was typed, whether or not the page lived to see it. */
  readonly typed: string[] = [];
  #used = 0;
  #lastNumber = 0;

  constructor(
    private readonly random: Random,
    private readonly repository: Repository,
    private readonly agents: Agents,
    private readonly features: Features,
  ) {}

  /** Looking at the page afterwards keeps the input from running far ahead of it. */
  async act(subject: Subject, action = this.random.pick(actions)) {
    await this[action](subject);
    await (action in keys ? subject.composer() : backToComposer(subject));
  }

  async type(subject: Subject) {
    for (let left = 1 + this.random.below(6); left > 0; left--) {
      const letter = this.#letter();
      this.typed.push(letter);
      await subject.input({ type: 'char', keyCode: letter });
    }
  }

  async send(subject: Subject) {
    await this.type(subject);
    await press(subject, 'Enter');
  }

  async steer(subject: Subject) {
    await this.send(subject);
    await soon(() => isShown(subject, '#message[placeholder*="steer"]'), 10);
    await this.type(subject);
    await press(subject, 'Enter', ['alt']);
  }

  /** A long text, an image or a file. A shell command would refuse them. */
  async paste(subject: Subject) {
    const size = 1 + this.random.below(200);
    const pasted = this.random.pick([
      { text: `${size} lines of a log\n`.repeat(1000) },
      { name: 'image.png', bytes: [...png(size, 40)] },
      { name: 'notes.txt', bytes: [...Buffer.from(`note ${size}`)] },
    ]);
    await subject.inPage(({ text, name, bytes }) => {
      const field = document.querySelector('#message');
      if (!field || field.value.startsWith('!')) return;
      const clipboardData = new DataTransfer();
      if (text) clipboardData.setData('text/plain', text);
      else clipboardData.items.add(new File([new Uint8Array(bytes)], name));
      field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, pasted);
  }

  /** Keys that come after it, if a kill keeps it in the Composer, fall into the comment. */
  async shell(subject: Subject) {
    const isTyped = await subject.inPage((line) => {
      const field = document.querySelector('#message');
      if (!field || field.value || document.querySelector('[aria-label="Attachments"] li')) return;
      field.focus();
      return document.execCommand('insertText', false, line);
    }, `!echo ${this.#letter()} >> ~/${shellLog}; sleep 0.3 #`);
    if (isTyped) await press(subject, 'Enter');
  }

  stop(subject: Subject) {
    return press(subject, 'Escape');
  }

  navigate(subject: Subject) {
    if (this.random.below(3) === 0) return press(subject, 'N', ['control']);
    // The newest come first, and are the likeliest.
    return click(subject, 'nav[aria-label="Sessions"] a', '', this.random.share() ** 3);
  }

  /** Send again is left out: it is the one way to have a message delivered twice. */
  decide(subject: Subject) {
    const names = '^(Continue|Retry|Dismiss)$';
    return click(subject, 'button:enabled', names, this.random.share());
  }

  /** No turn runs in a folder until its undo that was cut short is settled. */
  async settleUndos(subject: Subject) {
    const choice = this.random.pick(['^Finish$', '^Go back$']);
    const left = async () => {
      await click(subject, 'button:enabled', choice);
      return (await subject.query({ undos: 'SELECT id FROM unfinished_undos' })).undos;
    };
    await expect.poll(left, 'An undo that was cut short can be settled').toEqual([]);
  }

  async switchWindow(subject: Subject) {
    if ((await subject.pagePids()).length > 1) return subject.turnToOtherWindow();
    await press(subject, 'N', ['control', 'shift']);
    await soon(async () => (await subject.pagePids()).length > 1);
  }

  switchAgent(subject: Subject) {
    return choose(subject, '^Agent: ', this.random.pick(['Built-in', 'Scripted']));
  }

  async useWorktree(subject: Subject) {
    await press(subject, 'N', ['control']);
    await soon(() => choose(subject, '^Works in: ', 'New worktree'), 10);
    await backToComposer(subject);
    await this.send(subject);
  }

  edit(subject: Subject) {
    const isInWorktree = this.random.share() < 0.3;
    return this.#save(subject, this.random.below(noteCount), { isInWorktree });
  }

  /** Sends a message, and saves the file that the agent is about to change. */
  async editWhileAgentThinks(subject: Subject) {
    const note = this.random.below(noteCount);
    const letter = await this.#sendPlanned(subject, (text) => this.agents.thinkOn(text, note));
    const isThinking = ([sent, sign]) =>
      document.querySelector('[role="log"]')?.textContent.split(sent)[1]?.includes(sign);
    await soon(() => subject.inPage(isThinking, [letter, thinking]), 40);
    await this.#save(subject, note, { isInWorktree: await isShown(subject, worktreeSign) });
  }

  /** Sends a message in Ask mode, saves the file that the agent asks to change, and then allows that. */
  async editAtCard(subject: Subject) {
    const note = this.random.below(noteCount);
    await choose(subject, '^Permissions: ', '^Ask');
    await backToComposer(subject);
    await this.#sendPlanned(subject, (text) => this.agents.askOn(text, note));
    const isAtCard = await soon(() => isShown(subject, permissionCard), 40);
    const isInWorktree = await isShown(subject, worktreeSign);
    await this.#save(subject, note, { isInWorktree, isAtCard });
    if (isAtCard) {
      await delay(edgeMs);
      await soon(
        () => click(subject, `${permissionCard} button:enabled`, '^(allow once|Allow)$'),
        10,
      );
    }
    await choose(subject, '^Permissions: ', '^Allow all');
  }

  /** The newest turns come last, and are the likeliest. */
  async undo(subject: Subject, share = this.random.share() ** 0.3) {
    const names = '^(Undo|Redo)$';
    if (await click(subject, '[role="log"] button', names, share)) await confirm(subject, names);
  }

  undoLast(subject: Subject) {
    return this.undo(subject, last);
  }

  async rewind(subject: Subject) {
    if (this.random.below(2) && (await click(subject, 'button', '^Undo rewind$'))) return;
    await this.rewindLast(subject, this.random.share() ** 0.3);
  }

  async rewindLast(subject: Subject, share = last) {
    if (await click(subject, '[role="log"] button', '^Rewind$', share)) {
      await confirm(subject, '^Rewind$');
    }
  }

  async comment(subject: Subject) {
    if (!(await this.#inPanel(subject, '.diff-gutter', '', this.random.share()))) return;
    const box = '[aria-label="Comment"]:placeholder-shown';
    await soon(() => replaceText(subject, box, `Comment ${++this.#lastNumber}.`), 10);
    await click(subject, 'button', '^Done$');
  }

  async commit(subject: Subject) {
    if (!(await this.#inPanel(subject, 'button:enabled', '^Commit$'))) return;
    const message = `Commit ${++this.#lastNumber}`;
    if (await soon(() => replaceText(subject, '[role="dialog"] textarea', message))) {
      await confirm(subject);
    }
  }

  async apply(subject: Subject) {
    if (!(await isShown(subject, worktreeSign))) return;
    if (await this.#inPanel(subject, 'button:enabled', '^Apply to project$')) {
      await confirm(subject);
    }
  }

  async archive(subject: Subject) {
    if (!(await isShown(subject, worktreeSign))) return;
    await choose(subject, '^Actions$', '^Archive');
    // The next message in this session would bring its worktree back.
    if (this.random.below(2)) await press(subject, 'N', ['control']);
  }

  useEditor(subject: Subject) {
    return this.features.editor.edit(subject);
  }

  useTerminal(subject: Subject) {
    return this.features.terminals.run(subject);
  }

  /** The judge looks at the result at once, and again after an edit. */
  async runCheck(subject: Subject) {
    const { checks } = this.features;
    await checks.start(subject);
    await checks.ended(subject);
    await checks.check(subject);
    await this.edit(subject);
    await checks.check(subject);
  }

  async sendLater(subject: Subject) {
    await this.type(subject);
    await this.features.timedMessages.send(subject);
  }

  preview(subject: Subject) {
    return this.features.previews.visit(subject);
  }

  askAside(subject: Subject) {
    return this.features.asides.ask(subject);
  }

  isInWorktree(subject: Subject) {
    return isShown(subject, worktreeSign);
  }

  /** Returns once the message is in the transcript. */
  async sendToScripted(subject: Subject, plan: (text: string) => void) {
    await choose(subject, '^Agent: ', 'Scripted');
    await backToComposer(subject);
    const letter = await this.#sendPlanned(subject, plan);
    const isSent = (text) => document.querySelector('[role="log"]')?.textContent.includes(text);
    await soon(() => subject.inPage(isSent, letter));
  }

  /** Lets `plan` see the message before it is sent. Returns the last letter of the message. */
  async #sendPlanned(subject: Subject, plan: (text: string) => void): Promise<string> {
    await this.type(subject);
    const letter = this.typed.at(-1);
    await soon(async () => (await subject.composer())?.includes(letter), 10);
    plan((await subject.composer()) ?? '');
    await press(subject, 'Enter');
    return letter;
  }

  #save(subject: Subject, note: number, { isInWorktree, isAtCard = false }) {
    const line = `user ${++this.#lastNumber}`;
    const place = this.random.below(lineCount);
    return this.repository.save(subject, { line, note, place, isInWorktree, isAtCard });
  }

  async #inPanel(subject: Subject, selector: string, name: string, share = 0) {
    await click(subject, '[aria-expanded="false"]', '^Changes$');
    return soon(() => click(subject, `[aria-label="Changes"] ${selector}`, name, share), 25);
  }

  #letter(): string {
    if (this.#used === alphabet.length) throw new Error('Out of letters. Ask for fewer kills.');
    return alphabet[this.#used++];
  }
}
