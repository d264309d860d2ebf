import { useRef } from 'react';
import { useStores } from '../use-stores';
import type { DraftEditor } from './draft-editor';

interface Walk {
  readonly prompts: readonly string[];
  readonly index: number;
}

/**
 * Up in an empty Composer brings back earlier prompts. Up and Down then walk through them, for as
 * long as the text and the caret are left alone. Returns whether it took the key.
 */
export function useRecall(
  editor: DraftEditor,
): (key: string, field: HTMLTextAreaElement) => boolean {
  const { connection } = useStores();
  const walk = useRef<Walk | null>(null);

  function show(prompts: readonly string[], index: number): void {
    const text = prompts[index] ?? '';
    walk.current = text ? { prompts, index } : null;
    editor.edit({ text, caret: text.length });
  }

  async function start(): Promise<void> {
    const before = editor.content;
    const reply = await connection.insist('listPrompts', {});
    if (!reply.ok || editor.content !== before) return;
    const prompts = [...new Set(reply.value.map(({ text }) => text))].filter(Boolean);
    if (prompts.length > 0) show(prompts, 0);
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
