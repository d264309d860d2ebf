import { Command } from 'cmdk';
import { memo, useCallback, useEffect, useRef, useState, type ReactNode } from 'react';
import type { Reply } from '#contract/reply';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { FileName } from '../content/file-summary';
import { Overlays } from '../navigation/overlays';
import { Panel } from '../navigation/panel';
import { Dialog } from '../ui/dialog';
import { parseFileQuery } from './file-query';
import { Files } from './files';

interface Found {
  readonly name: string;
  readonly reply: Reply<readonly string[]>;
}

export default function OpenFileDialog(): ReactNode {
  const draftId = useShownEditor().id;
  const overlays = useStoreOf(Overlays);
  const panel = useStoreOf(Panel);
  const files = useStoreOf(Files);
  const [typed, setTyped] = useState('');
  const [found, setFound] = useState<Found>();
  const [chosen, setChosen] = useState('0');
  const { name, line } = parseFileQuery(typed);
  const paths = found?.reply.ok ? found.reply.value : [];

  // An empty query makes main list the folder again, so the first answer is used when the field is emptied.
  const unfiltered = useRef<Promise<Found['reply']>>(null);
  useEffect(() => {
    const finding =
      name === '' ? (unfiltered.current ??= files.find(draftId, '')) : files.find(draftId, name);
    return unlessOutdated(finding, (reply) => {
      setFound({ name, reply });
      setChosen('0');
    });
  }, [files, draftId, name]);

  const open = useCallback(
    (path: string | undefined): void => {
      if (!path) return;
      overlays.close();
      panel.showFile({ path, line });
    },
    [overlays, panel, line],
  );

  return (
    <Dialog title="Open file" isBare width="w-150" onClose={overlays.close}>
      <Command
        label="Open file"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={chosen}
        onValueChange={setChosen}
        className="flex min-h-0 flex-col"
        onKeyDown={(event) => {
          // The list on screen is for an earlier query, so Enter waits for the best match of this one.
          if (event.key !== 'Enter' || found?.name === name) return;
          event.preventDefault();
          void files.find(draftId, name).then((reply) => reply.ok && open(reply.value[0]));
        }}
      >
        <Command.Input
          placeholder="Type a file’s name, or name:42 for a line"
          maxLength={200}
          className="h-11 shrink-0 border-b px-4 text-base outline-none"
          onValueChange={setTyped}
        />
        <Command.List
          label="Files"
          aria-busy={found?.name !== name}
          className="max-h-96 overflow-y-auto p-1.5"
        >
          <Rows paths={paths} open={open} />
        </Command.List>
        {found && paths.length === 0 && (
          <p role="status" className="px-4 pt-2 pb-5 text-center text-soft">
            {found.reply.ok ? 'No file matches.' : found.reply.message}
          </p>
        )}
      </Command>
    </Dialog>
  );
}

interface RowsProps {
  readonly paths: readonly string[];
  readonly open: (path: string) => void;
}

/**
 * Memoized, so that a keystroke does not render the rows until its results arrive. Rows are keyed
 * by position, so only their text changes.
 */
const Rows = memo(function Rows({ paths, open }: RowsProps): ReactNode {
  return paths.map((path, index) => (
    <Command.Item
      key={index}
      value={String(index)}
      aria-label={path}
      className="menu-row"
      onSelect={() => open(path)}
    >
      <FileName path={path} />
    </Command.Item>
  ));
});
