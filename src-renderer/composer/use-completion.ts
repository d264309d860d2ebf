import { isShellCommand } from '#contract/draft';
import type { Choice } from '#contract/session';
import { useEffect, useId, useState, type RefObject } from 'react';
import { commandsInSession } from '#contract/own-commands';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { fileNameOf } from '../content/paths';
import { completionText, triggerAt, type Trigger } from './completion-trigger';
import type { DraftEditor } from './draft-editor';
import { Drafting } from './drafting';
import { useProfile } from './use-profile';

export type Completion = ReturnType<typeof useCompletion>;

/** Suggests files after `@` and commands after `/`. It handles keys only while there are matches. */
export function useCompletion(editor: DraftEditor, field: RefObject<HTMLTextAreaElement | null>) {
  const drafting = useStoreOf(Drafting);
  const { agent } = useProfile(editor);
  const listId = useId();
  const [trigger, setTrigger] = useState<Trigger | null>(null);
  const [dismissedAt, setDismissedAt] = useState<number | null>(null);
  const [found, setFound] = useState<{ start: number; paths: readonly string[] } | null>(null);
  const [commands, setCommands] = useState<readonly Choice[]>([]);
  const [chosenIndex, setChosenIndex] = useState(0);

  // Only typing opens the list. Any other change to the text or the caret closes the list.
  useEffect(() => {
    if (!trigger) return;
    return editor.state.subscribe(({ content: { text, caret } }) => {
      if (triggerAt(text, caret)?.query !== trigger.query) setTrigger(null);
    });
  }, [editor, trigger]);

  useEffect(() => {
    if (trigger?.kind !== 'file') return;
    return unlessOutdated(drafting.findFiles(editor, trigger.query), (paths) =>
      setFound({ start: trigger.start, paths }),
    );
  }, [drafting, editor, trigger]);

  // `agent` changes identity when main learns more about the agent, which reloads the commands.
  const wantsCommands = trigger?.kind === 'command';
  useEffect(() => {
    if (!wantsCommands || !agent) return;
    return unlessOutdated(drafting.listCommands(editor, agent.id), setCommands);
  }, [drafting, editor, agent, wantsCommands]);

  const paths = found && found.start === trigger?.start ? found.paths : [];
  const options =
    trigger && trigger.start !== dismissedAt
      ? optionsFor(
          trigger,
          paths,
          editor.stored.sessionId ? commandsInSession(commands, agent) : commands,
        )
      : [];
  const isOpen = options.length > 0;
  const index = Math.min(chosenIndex, options.length - 1);

  function accept({ id }: Choice): void {
    if (!trigger || !field.current) return;
    field.current.setSelectionRange(trigger.start, field.current.selectionEnd);
    // `execCommand` is the only way to edit a textarea that its undo history records.
    document.execCommand('insertText', false, completionText(trigger.kind, id));
  }

  function handleKey(key: string): boolean {
    const option = options[index];
    if (!option) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    // A command that is typed out in full needs no completing, so Enter sends it.
    const isComplete = trigger?.kind === 'command' && option.id === trigger.query;

    if (step) setChosenIndex((index + step + options.length) % options.length);
    else if (key === 'Tab' || (key === 'Enter' && !isComplete)) accept(option);
    else if (key === 'Escape') setDismissedAt(trigger?.start ?? null);
    else return false;
    return true;
  }

  function typed(): void {
    const { text, caret } = editor.content;
    const next = isShellCommand(text) ? null : triggerAt(text, caret);
    setTrigger(next);
    setChosenIndex(0);
    if (next) return;
    setDismissedAt(null);
    setFound(null);
    setCommands((known) => (known.length > 0 ? [] : known));
  }

  const label = trigger?.kind === 'command' ? 'Commands' : 'Files';
  return {
    listId,
    label,
    options,
    index,
    accept,
    handleKey,
    typed,
    close: () => setTrigger(null),
    // ARIA forbids the combobox role on a textarea, so the wrapper takes it while the list is open.
    comboboxProps: isOpen && {
      role: 'combobox',
      'aria-label': label,
      'aria-expanded': true,
      'aria-controls': listId,
    },
    fieldProps: {
      'aria-autocomplete': 'list',
      'aria-controls': isOpen ? listId : undefined,
      'aria-activedescendant': isOpen ? `${listId}-${index}` : undefined,
    } as const,
  };
}

function optionsFor(
  trigger: Trigger,
  paths: readonly string[],
  commands: readonly Choice[],
): Choice[] {
  if (trigger.kind === 'file') {
    return paths.map((path) => {
      const name = fileNameOf(path);
      return { id: path, name, description: path.slice(0, path.length - name.length) };
    });
  }
  const query = trigger.query.toLowerCase();
  const rank = ({ id }: Choice): number => (id === query ? -1 : id.toLowerCase().indexOf(query));
  return commands
    .filter(({ id }) => id.toLowerCase().includes(query))
    .sort((a, b) => rank(a) - rank(b))
    .map((command) => ({ ...command, name: `/${command.name}` }));
}
