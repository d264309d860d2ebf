// Makes room in the editor for comments. React draws each comment into its slot with a portal.
import { StateEffect, StateField, type EditorState, type Text } from '@codemirror/state';
import { Decoration, EditorView, WidgetType, type DecorationSet } from '@codemirror/view';
import type { DiffLine } from '#contract/diff';
import { anchorOf, locate, locateChanged, type Anchor } from '../review/anchors';
import type { Placed } from '../review/review-rows';

export interface Slot {
  readonly id: string;
  readonly element: HTMLElement;
  /** The comment's code is not in the text, so the comment quotes it. */
  readonly isDetached: boolean;
}

class SlotWidget extends WidgetType {
  constructor(private readonly element: HTMLElement) {
    super();
  }

  override eq(other: SlotWidget): boolean {
    return other.element === this.element;
  }

  toDOM(): HTMLElement {
    return this.element;
  }
}

const setSlots = StateEffect.define<DecorationSet>();

export const commentSlots = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (slots, { effects, changes }) =>
    effects.find((effect) => effect.is(setSlots))?.value ?? slots.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Puts a slot under each comment's lines. A comment keeps the element that it has in `earlier`. */
export function placeSlots(
  view: EditorView,
  comments: readonly Placed[],
  earlier: readonly Slot[],
): Slot[] {
  const { doc } = view.state;
  const lines = comments.length > 0 ? linesOf(doc) : [];
  const placed = comments.map((comment) => {
    const anchor = { ...comment, side: 'new' } as const;
    const found = locate(lines, anchor);
    const last = (found ?? locateChanged(lines, anchor))?.end ?? 1;
    const element = earlier.find(({ id }) => id === comment.id)?.element ?? newElement();
    const decoration = Decoration.widget({ widget: new SlotWidget(element), block: true, side: 1 });
    return {
      id: comment.id,
      element,
      isDetached: !found,
      range: decoration.range(doc.line(last).to),
    };
  });
  view.dispatch({
    effects: setSlots.of(
      Decoration.set(
        placed.map(({ range }) => range),
        true,
      ),
    ),
  });
  return placed;
}

/** The anchor for a comment on the selected lines. */
export function selectedAnchor({ doc, selection }: EditorState): Anchor {
  const { from, to } = selection.main;
  // A selection of whole lines ends at the start of the next line, which it does not include.
  const span = {
    start: doc.lineAt(from).number - 1,
    end: doc.lineAt(Math.max(from, to - 1)).number,
  };
  return anchorOf(linesOf(doc), span);
}

function linesOf(doc: Text): DiffLine[] {
  return doc
    .toJSON()
    .map((text, index) => ({ sign: ' ', text, old: index + 1, new: index + 1, lacksEnd: false }));
}

function newElement(): HTMLElement {
  const element = document.createElement('div');
  element.className = 'font-sans text-sm whitespace-normal';
  return element;
}
