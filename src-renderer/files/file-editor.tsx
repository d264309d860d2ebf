import type { EditorView } from '@codemirror/view';
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { useIsClosing } from '../composer/use-is-closing';
import { Panel } from '../navigation/panel';
import { Toasts } from '../ui/toasts';
import { CommentBox } from '../review/comment-box';
import type { Commenting } from '../review/commenting';
import { usePlaces } from '../review/use-review';
import { placeSlots, selectedAnchor, type Slot } from './comment-slots';
import { configure, createFileView } from './file-view';
import type { OpenFile } from './open-file';

interface FileEditorProps {
  readonly file: OpenFile;
  readonly commenting: Commenting;
  readonly isReadOnly: boolean;
  /** The parent holds the view, because its buttons act on it. */
  readonly view: EditorView | null;
  readonly onView: (view: EditorView | null) => void;
}

export function FileEditor({
  file,
  commenting,
  isReadOnly,
  view,
  onView,
}: FileEditorProps): ReactNode {
  const toasts = useStoreOf(Toasts);
  const wraps = useStore(useStoreOf(Panel).layout, (layout) => layout.wraps);
  const isLocked = useIsClosing() || isReadOnly;
  const parent = useRef<HTMLDivElement>(null);

  useEffect(() => {
    if (!parent.current) return;
    const created = createFileView(parent.current, file, {
      comment: (state) => commenting.begin(file.path, selectedAnchor(state)),
      refuse: (reason) => toasts.show(reason),
    });
    onView(created);
    return () => {
      file.onChange = null;
      onView(null);
      created.destroy();
    };
  }, [file, commenting, toasts, onView]);
  useEffect(
    () => void (view && configure(view, { isReadOnly: isLocked, wraps })),
    [view, isLocked, wraps],
  );

  return (
    <>
      <div ref={parent} className="file-editor min-h-0 flex-1 contain-strict" />
      {view && <Comments view={view} file={file} commenting={commenting} />}
    </>
  );
}

function Comments({
  view,
  file,
  commenting,
}: Pick<FileEditorProps, 'file' | 'commenting'> & { view: EditorView }): ReactNode {
  const places = usePlaces(commenting);
  const own = useMemo(() => places.filter(({ path }) => path === file.path), [places, file]);
  const version = useStore(file.state, (state) => state.version);
  const [slots, setSlots] = useState<readonly Slot[]>([]);
  const place = useEffectEvent(() => setSlots(placeSlots(view, own, slots)));
  useEffect(() => {
    const frame = requestAnimationFrame(place);
    return () => cancelAnimationFrame(frame);
  }, [view, own, version]);

  return slots.map(({ id, element, isDetached }) =>
    createPortal(
      <CommentBox
        commenting={commenting}
        id={id}
        isDetached={isDetached}
        onLeave={() => view.focus()}
      />,
      element,
      id,
    ),
  );
}
