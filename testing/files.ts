// The Files tab's editor, as a window drives it, in Vitest.
import { ChangeSet } from '@codemirror/state';
import { OpenFile } from '../src-renderer/files/open-file';

export async function openFile(window, path: string) {
  const file = OpenFile.of(window.stores.files, window.editor.id, path);
  await file.refresh();
  const text = () => file.doc.toString();
  return {
    file,
    text,
    state: () => file.state.getState(),
    /** Replaces the first `old` in the editor's text. */
    replace(old: string, insert: string) {
      const from = text().indexOf(old);
      if (from < 0) throw new Error(`The editor has no “${old}”.`);
      file.edit(ChangeSet.of({ from, to: from + old.length, insert }, file.doc.length));
    },
    stored: () => window.stores.draftWrites.flush(),
  };
}
