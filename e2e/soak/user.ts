import { png } from '../support/png';
import type { Random } from '../support/random';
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

const weights = { type: 6, send: 5, paste: 2, shell: 1, stop: 1, navigate: 2, decide: 2 };
const actions = Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name));

/** Types, pastes, sends, stops and navigates at random, and never removes anything. */
export class User {
  /** Every letter that was typed, whether or not the page lived to see it. */
  readonly typed: string[] = [];
  #used = 0;

  constructor(private readonly random: Random) {}

  /** Looking at the page afterwards keeps the input from running far ahead of it. */
  async act(subject: Subject, action = this.random.pick(actions)) {
    await this[action](subject);
    await subject.composer();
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
      if (field.value.startsWith('!')) return;
      const clipboardData = new DataTransfer();
      if (text) clipboardData.setData('text/plain', text);
      else clipboardData.items.add(new File([new Uint8Array(bytes)], name));
      field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    }, pasted);
  }

  /** Keys that come after it, if a kill keeps it in the Composer, fall into the comment. */
  async shell(subject: Subject) {
    await subject.inPage((line) => {
      const field = document.querySelector('#message');
      if (field.value || document.querySelector('[aria-label="Attachments"] li')) return;
      field.focus();
      document.execCommand('insertText', false, line);
    }, `!echo ${this.#letter()} >> ${shellLog}; sleep 0.3 #`);
    await press(subject, 'Enter');
  }

  stop(subject: Subject) {
    return press(subject, 'Escape');
  }

  navigate(subject: Subject) {
    if (this.random.below(3) === 0) return press(subject, 'N', ['control']);
    return click(subject, 'nav[aria-label="Sessions"] a', '', this.random.share());
  }

  /** Send again is left out: it is the one way to have a message delivered twice. */
  decide(subject: Subject) {
    return click(subject, 'main button', '^(Continue|Retry|Dismiss)$', this.random.share());
  }

  #letter(): string {
    if (this.#used === alphabet.length) throw new Error('Out of letters. Ask for fewer kills.');
    return alphabet[this.#used++];
  }
}

function press(subject: Subject, keyCode: string, modifiers: string[] = []) {
  return subject.input(...['keyDown', 'keyUp'].map((type) => ({ type, keyCode, modifiers })));
}

function click(subject: Subject, selector: string, name: string, share: number) {
  return subject.inPage(
    (wanted) => {
      const found = [...document.querySelectorAll(wanted.selector)].filter((element) =>
        new RegExp(wanted.name).test(element.textContent.trim()),
      );
      found[Math.floor(wanted.share * found.length)]?.click();
      document.querySelector('#message').focus();
    },
    { selector, name, share },
  );
}
