import { ChangeSet, Text } from '@codemirror/state';
import type { Splice } from '#contract/files';

function docOf(text: string): Text {
  return Text.of(text.split(/\r\n?|\n/));
}

/** A file's text as it was read, and the user's changes to that text. Immutable. */
export class UnsavedEdit {
  private constructor(
    /** The text that was read, with the file's own line ends. */
    readonly base: string,
    readonly baseDoc: Text,
    private readonly changes: ChangeSet,
    readonly doc: Text,
  ) {}

  static of(base: string, splices: readonly Splice[] = []): UnsavedEdit {
    const doc = docOf(base);
    const specs = splices.map(([from, to, insert]) => ({ from, to, insert }));
    const changes = ChangeSet.of(specs, doc.length);
    return new UnsavedEdit(base, doc, changes, changes.apply(doc));
  }

  get isEmpty(): boolean {
    return this.changes.empty || this.doc.eq(this.baseDoc);
  }

  get splices(): Splice[] {
    const splices: Splice[] = [];
    this.changes.iterChanges((from, to, _start, _end, text) => {
      splices.push([from, to, text.toString()]);
    });
    return splices;
  }

  /** The changes that lead back to the base. */
  get inverse(): ChangeSet {
    return this.changes.invert(this.baseDoc);
  }

  with(more: ChangeSet): UnsavedEdit {
    return new UnsavedEdit(
      this.base,
      this.baseDoc,
      this.changes.compose(more),
      more.apply(this.doc),
    );
  }
}
