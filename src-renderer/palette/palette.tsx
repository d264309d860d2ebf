import { Command } from 'cmdk';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { shortcuts, type CommandId } from '#contract/commands';
import { newestFirst } from '../sidebar/rows';
import { Dialog } from '../ui/dialog';
import { withModifier } from '../ui/keys';
import { useStores } from '../use-stores';

interface Action {
  readonly label: string;
  readonly hint?: string;
  readonly run: () => unknown;
}

export default function Palette(): ReactNode {
  const { overlay, commands, navigation, library } = useStores();
  const { workspaces, sessions } = useStore(library.state);
  const close = (): void => overlay.setState(null);

  const actions: Action[] = [
    ...(Object.keys(shortcuts) as CommandId[])
      .filter((id) => id !== 'palette')
      .map((id) => ({
        label: shortcuts[id].label,
        hint: withModifier(shortcuts[id].keys),
        run: commands[id],
      })),
    ...[...workspaces.values()].map(({ id, name }) => ({
      label: `Start a session in ${name}`,
      run: () => navigation.newSession(id),
    })),
  ];
  const recent: Action[] = [...sessions.values()]
    .sort(newestFirst)
    .map(({ id, title, workspaceId }) => ({
      label: title,
      hint: workspaces.get(workspaceId)?.name,
      run: () => navigation.open({ sessionId: id }),
    }));

  return (
    <Dialog title="Command palette" isBare width="w-140" onClose={close}>
      <Command label="Command palette" loop className="flex min-h-0 flex-col">
        <Command.Input
          placeholder="Type a command or a session’s name"
          className="h-11 shrink-0 border-b px-4 text-base outline-none"
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5">
          <Command.Empty className="p-4 text-center text-soft">Nothing matches.</Command.Empty>
          {Object.entries({ Actions: actions, Sessions: recent }).map(([heading, entries]) => (
            <Command.Group
              key={heading}
              heading={
                entries.length > 0 && (
                  <span className="block px-2 py-1 text-xs text-soft">{heading}</span>
                )
              }
            >
              {entries.map(({ label, hint, run }, index) => (
                <Command.Item
                  key={index}
                  value={`${label} ${heading}${index}`}
                  className="menu-row"
                  onSelect={() => {
                    close();
                    run();
                  }}
                >
                  <span className="min-w-0 flex-1 truncate">{label}</span>
                  <span className="text-xs text-soft">{hint}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
