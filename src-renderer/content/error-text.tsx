import type { ReactNode } from 'react';

/** Shows an error's first line, which is in plain words, and folds the raw text beneath it. */
export function ErrorText({ text }: { text: string }): ReactNode {
  const [cause, ...raw] = text.split('\n');
  return (
    <>
      <p>{cause}</p>
      {raw.length > 0 && (
        <details className="text-soft">
          <summary className="w-fit cursor-default text-xs select-none">Details</summary>
          <p className="verbatim pt-1">{raw.join('\n')}</p>
        </details>
      )}
    </>
  );
}
