import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import type { ConflictCopy } from '#contract/draft';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import type { DraftEditor } from './draft-editor';

export function DraftNotices({ editor }: { editor: DraftEditor }): ReactNode {
  const saveProblem = useStore(editor.state, (state) => state.saveProblem);
  const refusal = useStore(editor.state, (state) => state.refusal);
  const copy = useStore(
    editor.state,
    ({ stored: { conflicts }, copyId }) =>
      conflicts.find(({ id }) => id === copyId) ?? conflicts[0],
  );

  return (
    <>
      {copy && <Conflict editor={editor} copy={copy} />}
      {saveProblem && (
        <Callout tone="error" role="alert">
          Your latest changes are not saved. {saveProblem} They are still here, and Holdfast keeps
          trying.
        </Callout>
      )}
      {refusal && refusal !== saveProblem && (
        <Callout tone="warning" role="alert">
          {refusal}
        </Callout>
      )}
    </>
  );
}

function Conflict({ editor, copy }: { editor: DraftEditor; copy: ConflictCopy }): ReactNode {
  const showsCopy = useStore(editor.state, ({ copyId }) => copyId === copy.id);
  const other = useStore(editor.state, ({ stored }) => (showsCopy ? stored.content : copy.content));
  const [shown, hidden] = showsCopy ? (['copy', 'draft'] as const) : (['draft', 'copy'] as const);
  const choose = (keep: 'draft' | 'copy' | 'both') => () => void editor.resolveConflict(copy, keep);
  const files = other.attachments.map(({ name }) => `\nAttached: ${name}`).join('');

  return (
    <Callout
      tone="warning"
      role="alert"
      actions={
        <>
          <Button look="primary" onClick={choose('both')}>
            Keep both
          </Button>
          <Button onClick={choose(shown)}>Keep this one</Button>
          <Button onClick={choose(hidden)}>Use the other</Button>
        </>
      }
    >
      <p>This draft was also changed in another window. Both versions are saved. The other one:</p>
      <blockquote
        tabIndex={0}
        className="max-h-24 overflow-y-auto border-l-2 border-edge pl-2 text-soft"
      >
        {(other.text.slice(0, 20_000) + files).trim() || '(empty)'}
      </blockquote>
    </Callout>
  );
}
