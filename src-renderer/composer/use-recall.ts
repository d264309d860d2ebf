import { useRef } from 'react';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from './draft-editor';
import { Drafting } from './drafting';

interface Walk {
  readonly prompts: readonly string[];
  readonly index: number;
}

/**
 * Up in an empty Composer recalls earlier prompts. Up and Down step through them until the user changes the
 * text or moves the caret. The returned function says whether it handled the key.
 */
export function useRecall(
  editor: DraftEditor,
): (key: string, field: HTMLTextAreaElement) => boolean {
  const drafting = useStoreOf(Drafting);
  const walk = useRef<Walk | null>(null);

  function show(prompts: readonly string[], index: number): void {
    const text = prompts[index] ?? '';
    walk.current = text ? { prompts, index } : null;
    editor.edit({ text, caret: text.length });
  }

  async function start(): Promise<void> {
    const before = editor.content;
    const prompts = await drafting.earlierPrompts();
    if (prompts.length > 0 && editor.content === before) show(prompts, 0);
  }

  return (key, { value, selectionStart }) => {
    const { prompts = [], index = 0 } = walk.current ?? {};
    const isArrow = key === 'ArrowUp' || key === 'ArrowDown';
    if (isArrow && value === prompts[index] && selectionStart === value.length) {
      show(prompts, key === 'ArrowUp' ? Math.min(index + 1, prompts.length - 1) : index - 1);
      return true;
    }
    walk.current = null;
    if (key !== 'ArrowUp' || value !== '' || editor.content.attachments.length > 0) return false;
    void start();
    return true;
  };
}
