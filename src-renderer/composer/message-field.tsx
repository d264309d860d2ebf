import {
  useEffect,
  useLayoutEffect,
  useRef,
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
} from 'react';
import { limits, limitMessages } from '#contract/limits';
import { useStoreOf } from '../base/use-store-of';
import { useSetup } from '../library/use-library';
import { hasModifier } from '../ui/keys';
import { Attachments } from './attachments';
import { CompletionList } from './completion-list';
import type { DraftEditor } from './draft-editor';
import { interpretPaste } from './paste';
import { useCompletion } from './use-completion';
import { useIsClosing } from './use-is-closing';
import { useRecall } from './use-recall';

interface MessageFieldProps {
  readonly id?: string;
  readonly label: string;
  readonly editor: DraftEditor;
  readonly placeholder?: string;
  readonly isMonospace?: boolean;
  /** The field takes the focus on mount and whenever this value changes, unless it is null. */
  readonly focusKey: number | null;
  /** `steers` is true for Alt+Enter. */
  readonly onSubmit: (steers: boolean) => void;
  readonly onEscape?: () => void;
}

/** The textarea is uncontrolled, so typing causes no React render and the browser's undo keeps working. */
export function MessageField({ editor, focusKey, ...props }: MessageFieldProps): ReactNode {
  const attachments = useStoreOf(Attachments);
  const { sendKey } = useSetup();
  const isClosing = useIsClosing();
  const field = useRef<HTMLTextAreaElement>(null);
  const wantsInlinePaste = useRef(false);
  const completion = useCompletion(editor, field);
  const recall = useRecall(editor);

  useLayoutEffect(() => {
    const show = (): void => {
      const { text, caret } = editor.content;
      if (!field.current || field.current.value === text) return;
      field.current.value = text;
      field.current.setSelectionRange(caret, caret);
    };
    show();
    return editor.state.subscribe(
      (now, before) => now.content.text !== before.content.text && show(),
    );
  }, [editor]);

  useLayoutEffect(() => {
    if (focusKey !== null && !isClosing) field.current?.focus();
  }, [focusKey, isClosing]);

  /** Blocks input over the size limit before it lands, so the draft and its undo history are unchanged. */
  useEffect(() => {
    const element = field.current;
    const guard = (event: InputEvent): void => {
      if (!element || !event.data) return;
      const kept = element.textLength - (element.selectionEnd - element.selectionStart);
      if (kept + event.data.replaceAll('\r\n', '\n').length <= limits.draftCharacters) return;
      event.preventDefault();
      editor.refuse(limitMessages.draft);
    };
    element?.addEventListener('beforeinput', guard);
    return () => element?.removeEventListener('beforeinput', guard);
  }, [editor]);

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    const isModified = hasModifier(event);
    wantsInlinePaste.current = isModified && event.shiftKey;
    const isPlain = !isModified && !event.shiftKey && !event.altKey;

    if (isPlain && (completion.handleKey(event.key) || recall(event.key, event.currentTarget))) {
      event.preventDefault();
    } else if (
      event.key === 'Enter' &&
      (isModified || event.altKey || (isPlain && sendKey === 'enter'))
    ) {
      event.preventDefault();
      props.onSubmit(event.altKey && !isModified);
    } else if (event.key === 'Escape' && props.onEscape) {
      event.preventDefault();
      props.onEscape();
    }
  }

  function onPaste(event: ClipboardEvent): void {
    const { clipboardData: data } = event;
    const action = interpretPaste(
      [...data.files],
      data.getData('text/plain'),
      wantsInlinePaste.current,
    );
    if (action.kind === 'inline') return;
    event.preventDefault();
    if (action.kind === 'files') attachments.addFiles(editor, action.files);
    else attachments.addPaste(editor, action.text);
  }

  return (
    <div {...completion.comboboxProps} className="min-w-0 grow basis-40">
      <CompletionList completion={completion} />
      <textarea
        ref={field}
        id={props.id}
        aria-label={props.label}
        placeholder={props.placeholder}
        readOnly={isClosing}
        spellCheck={!props.isMonospace}
        {...completion.fieldProps}
        className={`block field-sizing-content max-h-[35vh] min-h-14 w-full resize-none px-3.5 pt-3 pb-1 outline-none in-data-compact:max-h-24 in-data-compact:min-h-0 in-data-compact:py-2 in-data-compact:placeholder:truncate ${props.isMonospace ? 'font-mono text-sm/5.5' : 'text-base'}`}
        onInput={({ currentTarget: { value, selectionEnd } }) => {
          editor.edit({ text: value, caret: selectionEnd });
          completion.typed();
        }}
        onSelect={({ currentTarget }) => editor.moveCaret(currentTarget.selectionEnd)}
        onKeyDown={onKeyDown}
        onKeyUp={() => (wantsInlinePaste.current = false)}
        onPaste={onPaste}
        onBlur={completion.close}
      />
    </div>
  );
}
