// One file in the Files tab: its text, its unsaved edit, and its saves.
//
// Invariant: what is on disk replaces the text only while there is no unsaved edit. Reads and saves take
// turns, so an old read never arrives after a newer save.
import { diff } from '@codemirror/merge';
import { ChangeSet, type Text } from '@codemirror/state';
import { createStore } from 'zustand/vanilla';
import type { Conflict, Resolutions } from '#contract/conflicts';
import type { FileOnDisk, FileView, SaveOutcome } from '#contract/files';
import { Lane } from '../base/lane';
import type { FileParts } from './file-parts';
import { StoredEdit } from './stored-edit';
import { UnsavedEdit } from './unsaved-edit';

interface OpenFileState {
  /** Null until the file has been read. For a text file, the current text is in `doc`. */
  readonly view: FileView | null;
  readonly isDirty: boolean;
  /** The file has changed on disk under an unsaved edit. */
  readonly isBehind: boolean;
  /** Why the file could not be read or saved. */
  readonly problem: string | null;
  /** The conflicts that stopped the last save. */
  readonly conflicts: readonly Conflict[] | null;
  /** Incremented when the text was replaced from disk, or saved. */
  readonly version: number;
}

/** `isUndoable` is true for a change that belongs in the editor's undo history. */
type ChangeListener = (changes: ChangeSet, isUndoable: boolean) => void;

/** What an open file needs of the window's `Files` store. */
interface Files {
  readonly parts: FileParts;
  readonly unstored: Map<string, OpenFile>;
}

const diffLimits = { scanLimit: 5000, timeout: 100 };

export class OpenFile {
  readonly state = createStore<OpenFileState>(() => ({
    view: null,
    isDirty: false,
    isBehind: false,
    problem: null,
    conflicts: null,
    version: 0,
  }));
  /** The editor sets this listener to receive changes that were not typed into it. */
  onChange: ChangeListener | null = null;
  readonly #lane = new Lane(() => null);
  readonly #stored: StoredEdit;
  #edit = UnsavedEdit.of('');
  #onDisk: FileOnDisk | null = null;
  /** The changes typed since the running save began. */
  #sinceSave: ChangeSet | null = null;

  private constructor(
    private readonly files: Files,
    private readonly draftId: string,
    readonly path: string,
  ) {
    this.#stored = new StoredEdit(files.parts.connection, { draftId, path });
  }

  static of(files: Files, draftId: string, path: string): OpenFile {
    return files.unstored.get(`${draftId} ${path}`) ?? new OpenFile(files, draftId, path);
  }

  get doc(): Text {
    return this.#edit.doc;
  }

  /** Where the unsaved edit begins, or 0 if there is none. */
  get editStart(): number {
    return this.#edit.splices[0]?.[0] ?? 0;
  }

  /** Reads the file the first time, and after that only if it has changed. */
  refresh(): Promise<void> {
    return this.#lane.add(() => (this.#onDisk ? this.#reread(this.#onDisk) : this.#open()));
  }

  edit(changes: ChangeSet): void {
    this.#sinceSave &&= this.#sinceSave.compose(changes);
    this.#setEdit(this.#edit.with(changes));
  }

  discard(): void {
    const { inverse } = this.#edit;
    this.onChange?.(inverse, true);
    this.edit(inverse);
    this.state.setState({ problem: null });
    void this.refresh();
  }

  save(resolutions: Resolutions = {}): Promise<void> {
    return this.#lane.add(() => this.#save(resolutions));
  }

  async #open(): Promise<void> {
    const { draftId, path } = this;
    const reply = await this.files.parts.connection.once('openFile', { draftId, path });
    if (!reply.ok) return this.state.setState({ problem: reply.message });
    const { edit, ...onDisk } = reply.value;
    this.#onDisk = onDisk;
    this.#stored.continueFrom(edit);
    if (edit) this.#edit = UnsavedEdit.of(edit.base, edit.splices);
    const view = edit && ({ kind: 'text', text: edit.base, readOnly: null } as const);
    this.state.setState({ view, isDirty: !this.#edit.isEmpty, problem: null });
    this.#follow(onDisk);
  }

  async #reread(known: FileOnDisk): Promise<void> {
    const request = { draftId: this.draftId, path: this.path, stamp: known.stamp };
    const reply = await this.files.parts.connection.once('rereadFile', request);
    this.#onDisk = (reply.ok && reply.value) || known;
    this.#follow(this.#onDisk);
  }

  #follow({ view }: FileOnDisk): void {
    const text = view.kind === 'text' ? view.text : null;
    const { view: shown, version } = this.state.getState();
    if (!this.#edit.isEmpty) return this.state.setState({ isBehind: text !== this.#edit.base });
    if (view === shown) return;

    const before = this.doc;
    this.#edit = UnsavedEdit.of(text ?? '');
    if (text !== null) this.onChange?.(changesBetween(before, this.doc), false);
    this.state.setState({ view, isBehind: false, version: version + 1 });
  }

  async #save(resolutions: Resolutions): Promise<void> {
    const { draftId, path } = this;
    const { base, splices, doc, isEmpty } = this.#edit;
    if (isEmpty) return;
    this.#sinceSave = ChangeSet.empty(doc.length);
    const request = { draftId, path, base, splices, resolutions };
    const reply = await this.files.parts.connection.once('saveFile', request);
    const later = this.#sinceSave;
    this.#sinceSave = null;

    const outcome = reply.ok ? reply.value : null;
    const conflicts = outcome?.kind === 'conflicts' ? outcome.conflicts : null;
    this.state.setState({ conflicts, problem: reply.ok ? null : reply.message });
    if (outcome?.kind !== 'saved') return;
    this.#setEdit(UnsavedEdit.of(outcome.edited).with(later));
    this.#announce(outcome);
    await this.#reread({
      stamp: 'unknown',
      view: { kind: 'text', text: outcome.edited, readOnly: null },
    });
  }

  #announce({ wasMerged, ledgerId }: Extract<SaveOutcome, { kind: 'saved' }>): void {
    const { toasts, undoing, changeSummaries } = this.files.parts;
    changeSummaries.refresh();
    if (!wasMerged) return;
    const undo = ledgerId
      ? { label: 'Undo', run: () => undoing.proposeIn(this.draftId, { kind: 'unsave', ledgerId }) }
      : undefined;
    toasts.show(`Saved ${this.path}, merged with the changes on disk.`, undo);
  }

  #setEdit(edit: UnsavedEdit): void {
    const { unstored, parts } = this.files;
    const key = `${this.draftId} ${this.path}`;
    this.#edit = edit;
    if (edit.isEmpty === this.state.getState().isDirty) {
      this.state.setState({ isDirty: !edit.isEmpty });
    }
    unstored.set(key, this);
    parts.draftWrites.push(key, async () => {
      const written = this.#edit;
      const reply = await this.#stored.write(written);
      if (reply.ok && (written === this.#edit || (written.isEmpty && this.#edit.isEmpty))) {
        unstored.delete(key);
      }
      return reply;
    });
  }
}

/** Changing only what differs keeps the cursor, the scroll position and the comments in place. */
function changesBetween(before: Text, after: Text): ChangeSet {
  const specs = diff(before.toString(), after.toString(), diffLimits).map((change) => ({
    from: change.fromA,
    to: change.toA,
    insert: after.slice(change.fromB, change.toB),
  }));
  return ChangeSet.of(specs, before.length);
}
