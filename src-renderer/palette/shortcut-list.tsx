import type { ReactNode } from 'react';
import { commands } from '#contract/commands';
import { useStoreOf } from '../base/use-store-of';
import { useSetup } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Dialog } from '../ui/dialog';
import { answerKeys } from '#contract/shortcuts';
import { altEnter, terminalShortcut, withModifier } from '../ui/keys';

export default function ShortcutList(): ReactNode {
  const overlays = useStoreOf(Overlays);
  const sendsOnEnter = useSetup().sendKey === 'enter';
  const groups: Record<string, (readonly [string, string])[]> = {
    Composer: [
      ['Send, or queue', sendsOnEnter ? 'Enter' : withModifier('Enter')],
      ['Steer the running turn', altEnter],
      ['New line', sendsOnEnter ? 'Shift+Enter' : 'Enter'],
      ['Stop the turn', 'Esc'],
      ['Allow a request once', withModifier(answerKeys.allow_once)],
      ['Reject a request', withModifier(answerKeys.reject_once)],
      ['Scroll the conversation', 'PgUp  PgDn'],
      ['Earlier prompts, when empty', 'Up'],
      ['Paste long text inline', withModifier('Shift+V')],
      ['Files, commands, the shell', '@  /  !'],
    ],
    Sidebar: [
      ['Next or previous session', 'Down  Up'],
      ['Select several', 'Space'],
      ['Rename', 'F2'],
      ['Delete', 'Delete'],
    ],
    Changes: [
      ['Next or previous hunk', 'J  K'],
      ['Next or previous file', 'N  P'],
      ['Choose a line, or with Shift several', 'Down  Up'],
      ['Comment on them', 'C'],
      ['Mark the file as viewed', 'V'],
      ['Fold or unfold it', 'X'],
      ['Edit the line in the Files tab', 'E'],
      ['Find the turn that changed the line', 'T'],
      ['Open the file in your own editor', 'O'],
    ],
    Files: [
      ['Find in the file', withModifier('F')],
      ['Comment on the selected lines', withModifier('Shift+M')],
      ['Leave the editor', 'Esc  Tab'],
    ],
    Terminal: [
      ['Copy', terminalShortcut('C')],
      ['Paste', terminalShortcut('V')],
      ['Find', terminalShortcut('F')],
      ['Add to message', terminalShortcut('A')],
      ['New terminal', terminalShortcut('T')],
    ],
    Window: [
      ...Object.values(commands).flatMap(({ label, keys }) =>
        keys ? [[label.replace('…', ''), withModifier(keys)] as const] : [],
      ),
      ['One of the first nine sessions', withModifier('1…9')],
      ['Recent sessions', 'Ctrl+Tab'],
      ['Zoom in, out, reset', `${withModifier('=')}  -  0`],
    ],
  };

  return (
    <Dialog title="Keyboard shortcuts" width="w-170" onClose={overlays.close}>
      <div
        tabIndex={0}
        role="group"
        aria-label="Shortcuts"
        className="gap-8 outline-none sm:columns-2"
      >
        {Object.entries(groups).map(([heading, rows]) => (
          <section key={heading} className="break-inside-avoid pb-3">
            <h3 className="pb-1 text-xs font-medium text-soft">{heading}</h3>
            <dl>
              {rows.map(([action, keys]) => (
                <div key={action} className="flex min-h-7 items-center justify-between gap-3">
                  <dt>{action}</dt>
                  <dd className="flex shrink-0 gap-1">
                    {keys.split('  ').map((key) => (
                      <kbd key={key} className="rounded border bg-well px-1.5 font-sans text-xs">
                        {key}
                      </kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
