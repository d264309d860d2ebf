// Builds the CodeMirror view of an open file, and keeps the view and the `OpenFile` in sync.
import { indentWithTab } from '@codemirror/commands';
import { search, searchKeymap } from '@codemirror/search';
import { Annotation, Compartment, EditorState, Transaction, type Text } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  type BlockInfo,
} from '@codemirror/view';
import { limits } from '#contract/limits';
import { editingCode, highlightAs, showingCode } from '../content/code-editor';
import type { FileTarget } from '../navigation/panel';
import { commentSlots } from './comment-slots';
import type { OpenFile } from './open-file';

interface ViewActions {
  /** Starts a comment on the selected lines. */
  readonly comment: (state: EditorState) => void;
  readonly refuse: (reason: string) => void;
}

const sampleCharacters = 20_000;
/** Marks a change that the `OpenFile` already has. */
const fromFile = Annotation.define<boolean>();
const options = new Compartment();

export function createFileView(
  parent: HTMLElement,
  file: OpenFile,
  actions: ViewActions,
): EditorView {
  const comment = ({ state }: EditorView): boolean => (actions.comment(state), true);
  const withinLimit = ({ newDoc, startState }: Transaction): boolean => {
    const fits = newDoc.length <= Math.max(limits.editedFileBytes, startState.doc.length);
    if (!fits) {
      actions.refuse('That would make the file larger than 2 MB, which is the editor’s limit.');
    }
    return fits;
  };

  const view = new EditorView({
    parent,
    doc: file.doc,
    selection: { anchor: file.editStart },
    scrollTo: EditorView.scrollIntoView(file.editStart, { y: 'center' }),
    extensions: [
      showingCode('File editor'),
      // Mod-d is left out: CodeMirror would select the next occurrence, but Holdfast uses it for
      // the Changes tab.
      keymap.of([
        { key: 'Mod-Shift-m', run: comment },
        ...searchKeymap.filter(({ key }) => key !== 'Mod-d'),
        indentWithTab,
      ]),
      editingCode(file.doc.sliceString(0, sampleCharacters)),
      search({ top: true, literal: true }),
      lineNumbers({
        domEventHandlers: {
          mousedown: (view, line, event) => selectLines(view, line, event, comment),
        },
      }),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      commentSlots,
      options.of([]),
      EditorState.changeFilter.of(withinLimit),
    ],
    dispatchTransactions(transactions) {
      view.update(transactions);
      for (const one of transactions) {
        if (one.docChanged && !one.annotation(fromFile)) file.edit(one.changes);
      }
    },
  });
  file.onChange = (changes, isUndoable) =>
    view.dispatch({
      changes,
      filter: false,
      annotations: [fromFile.of(true), Transaction.addToHistory.of(isUndoable)],
    });
  void highlightAs(file.path, view);
  return view;
}

export function configure(
  view: EditorView,
  { isReadOnly, wraps }: { isReadOnly: boolean; wraps: boolean },
): void {
  view.dispatch({
    effects: options.reconfigure([
      EditorState.readOnly.of(isReadOnly),
      wraps ? EditorView.lineWrapping : [],
    ]),
  });
}

export function goTo(view: EditorView, { line, code }: FileTarget): void {
  view.focus();
  if (!line) return;
  const { from: anchor } = view.state.doc.line(nearestLine(view.state.doc, line, code));
  view.dispatch({
    selection: { anchor },
    effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
  });
}

function nearestLine(doc: Text, line: number, code: string | undefined): number {
  const same = code?.trim()
    ? doc.toJSON().flatMap((text, index) => (text === code ? index + 1 : []))
    : [];
  const [nearest] = same.sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return nearest ?? Math.min(line, doc.lines);
}

/** Dragging over line numbers selects lines, and releasing the button calls `done`. */
function selectLines(
  view: EditorView,
  first: BlockInfo,
  event: Event,
  done: (view: EditorView) => void,
): boolean {
  if (!(event instanceof MouseEvent) || event.button !== 0) return false;
  const start = event.shiftKey ? view.lineBlockAt(view.state.selection.main.anchor) : first;
  const select = ({ from, to }: BlockInfo): void =>
    view.dispatch({
      selection: { anchor: Math.min(start.from, from), head: Math.max(start.to, to) },
    });
  select(first);

  const drag = new AbortController();
  const { signal } = drag;
  const extend = ({ clientY }: MouseEvent): void =>
    select(view.lineBlockAtHeight(clientY - view.documentTop));
  window.addEventListener('mousemove', extend, { signal });
  window.addEventListener('mouseup', () => (drag.abort(), done(view)), { signal });
  return true;
}
