import { MergeView } from '@codemirror/merge';
import { Annotation, EditorState, type Extension } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import type { Conflict } from '#contract/conflicts';
import { editingCode, highlightAs, showingCode } from '../../content/code-editor';

type Lines = NonNullable<Conflict['lines']>;

/** Marks a change that came from a button, and so is not the user's typing. */
const fromChoice = Annotation.define<boolean>();
const readOnly = [EditorState.readOnly.of(true), EditorView.editable.of(false)];

function showingLines(label: string, first: number): Extension {
  const numbers = lineNumbers({ formatNumber: (number) => String(number + first - 1) });
  return [showingCode(label), numbers, EditorView.lineWrapping];
}

/** Shows the conflicting lines side by side, with the lines that surround them. */
export function BothSides({ conflict, lines }: { conflict: Conflict; lines: Lines }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!parent.current) return;
    const { start, above, below } = lines;
    const first = start - (above.split('\n').length - 1);
    const sideOf = (label: string, text: string) => ({
      doc: (above + text + below).replace(/\r?\n$/, ''),
      extensions: [showingLines(label, first), readOnly],
    });
    const [a, b] = [sideOf('Mine', conflict.mine.text), sideOf('Theirs', conflict.theirs.text)];
    const view = new MergeView({ parent: parent.current, a, b, gutter: false });
    void highlightAs(conflict.path, view.a, view.b);
    // @codemirror/merge 6 can align the sides while only one has measured its wrapped lines, and it then
    // keeps the wrong gap. Reconfiguring makes it align them again.
    const sizes = new ResizeObserver(() => view.reconfigure({}));
    for (const { contentDOM } of [view.a, view.b]) sizes.observe(contentDOM);
    return () => {
      sizes.disconnect();
      view.destroy();
    };
  }, [conflict, lines]);
  return <div ref={parent} className="*:max-h-72" />;
}

interface ResultEditorProps {
  readonly conflict: Conflict;
  readonly lines: Lines;
  readonly text: string;
  readonly onEdit: (text: string) => void;
}

/** The editor leaves out the last line end, which would look like an extra empty line. */
export function ResultEditor({ conflict, lines, text, onEdit }: ResultEditorProps): ReactNode {
  const { path, mine, theirs } = conflict;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const { start, above, below, canEdit } = lines;
  // Only at the end of a file can a side lack its last line end. In that case the text is shown
  // exactly as it is.
  const isEnded = [mine, theirs].every((side) => side.text === '' || side.text.endsWith('\n'));
  const doc = isEnded ? text.replace(/\n$/, '') : text;
  const currentDoc = useEffectEvent(() => doc);
  const edit = useEffectEvent((typed: string) =>
    onEdit(isEnded && typed !== '' ? `${typed}\n` : typed),
  );

  useEffect(() => {
    if (!parent.current) return;
    const created = new EditorView({
      parent: parent.current,
      doc: currentDoc(),
      extensions: [
        showingLines('Result', start),
        canEdit ? editingCode(above + currentDoc() + below) : readOnly,
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((one) => one.docChanged && !one.annotation(fromChoice))) {
            edit(state.doc.toString());
          }
        }),
      ],
    });
    view.current = created;
    void highlightAs(path, created);
    return () => created.destroy();
  }, [path, start, above, below, canEdit]);

  // The replacement is in the editor's history, so Undo brings back typed text after a button has replaced it.
  useEffect(() => {
    const shown = view.current?.state.doc;
    if (!shown || shown.toString() === doc) return;
    view.current?.dispatch({
      changes: { from: 0, to: shown.length, insert: doc },
      annotations: fromChoice.of(true),
    });
  }, [doc]);

  return <div ref={parent} className="*:max-h-72" />;
}
