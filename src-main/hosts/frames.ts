import { randomUUID } from 'node:crypto';

const separator = '\x1e';

/** Embeds Holdfast's own status notes in a shell's output stream, and separates them out again. */
export class Frames {
  readonly #token = randomUUID();

  /** Returns a shell command that prints a note in a single write. The shell expands variables in `note`. */
  tell(note: string): string {
    return String.raw`printf '\036${this.#token}%s\n' "${note}"`;
  }

  /** Returns a handler for one stream's chunks. It buffers only bytes that could be the start of a note. */
  reader(onOutput: (bytes: Buffer) => void, onNote: (note: string) => void) {
    const opening = Buffer.from(separator + this.#token);
    let held: Buffer = Buffer.alloc(0);

    const release = (length: number): void => {
      if (length > 0) onOutput(held.subarray(0, length));
      held = held.subarray(length);
    };

    return (chunk: Buffer): void => {
      held = Buffer.concat([held, chunk]);
      for (let start = held.indexOf(opening); start >= 0; start = held.indexOf(opening)) {
        release(start);
        const end = held.indexOf('\n');
        if (end < 0) return;
        const note = held.subarray(opening.length, end).toString();
        held = held.subarray(end + 1);
        onNote(note);
      }
      const last = held.lastIndexOf(separator);
      const mayOpen = last >= 0 && opening.indexOf(held.subarray(last)) === 0;
      release(mayOpen ? last : held.length);
    };
  }
}
