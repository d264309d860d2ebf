import { Play } from 'lucide-react';
import { use, useState, type MouseEvent, type ReactNode } from 'react';
import type { Reply } from '#contract/reply';
import { projectSettings } from '#contract/settings';
import type { ProjectScript, TerminalTab } from '#contract/terminal';
import { useStoreOf } from '../base/use-store-of';
import { ShownFolderContext } from '../content/shown-folder';
import { useSetup } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Button, IconButton } from '../ui/button';
import { useMenu } from '../ui/menu';
import type { MenuEntry } from '../ui/menu-entry';
import { RunCommands } from './run-commands';
import { Terminals } from './terminals';
import { useRunningCommands } from './use-running-commands';

interface RunButtonProps {
  readonly folderId: string;
  readonly projectPath: string;
}

/** The header's Run button, followed by the Run commands that are running in the folder. */
export function RunButton({ folderId, projectPath }: RunButtonProps): ReactNode {
  const runs = useStoreOf(RunCommands);
  const overlays = useStoreOf(Overlays);
  const commands = Object.entries(projectSettings(useSetup(), projectPath).run ?? {});
  const running = useRunningCommands(folderId);
  const [scripts, setScripts] = useState<Reply<readonly ProjectScript[]> | null>(null);

  const offers = (): MenuEntry[] => {
    if (!scripts) return [{ note: 'Looking for the project’s scripts…' }];
    if (!scripts.ok) return [{ note: scripts.message }];
    if (scripts.value.length === 0) return [{ note: 'This project declares no scripts.' }];
    return [
      { note: 'Choose what Run starts in this project' },
      ...scripts.value.map((script) => ({
        label: script.line,
        hint: script.detail,
        run: () => void runs.saveAndStart(projectPath, script),
      })),
    ];
  };
  const menu = useMenu('Run', () => [
    ...(commands.length === 0 ? offers() : []),
    ...commands.map(([label, hint]) => ({ label, hint, run: () => void runs.start(label) })),
    'separator',
    {
      label: 'Edit Run commands…',
      run: () => overlays.open({ kind: 'settings', section: 'projects' }),
    },
  ]);

  const [only] = commands.length === 1 ? commands : [];
  const onClick = (event: MouseEvent<HTMLElement>): void => {
    if (only) return void runs.start(only[0]);
    menu.open(event);
    setScripts(null);
    if (commands.length === 0) void runs.listScripts().then(setScripts);
  };

  return (
    <>
      {running.map((tab) => (
        <RunningCommand key={tab.id} tab={tab} />
      ))}
      <IconButton
        icon={Play}
        label="Run"
        data-part="run"
        title={only ? `Run ${only[1]}` : 'Run'}
        {...(!only && menu.trigger)}
        onClick={onClick}
        onContextMenu={only && menu.open}
      />
      {menu.popup}
    </>
  );
}

function RunningCommand({ tab }: { tab: TerminalTab }): ReactNode {
  const terminals = useStoreOf(Terminals);
  const runs = useStoreOf(RunCommands);
  const { openLink } = use(ShownFolderContext);
  const { id, name, ports } = tab;
  const menu = useMenu(name, () => [
    ...ports.map((port) => ({
      label: `Preview localhost:${port}`,
      run: () => openLink(`http://localhost:${port}`, false),
    })),
    { label: 'Show output', run: () => terminals.select(id) },
    { label: 'Restart', run: () => void runs.start(name, { restarts: true }) },
    { label: 'Stop', run: () => void terminals.stop(id) },
  ]);
  const port = ports[0] ? ` :${ports[0]}` : '';
  return (
    <>
      <Button
        look="quiet"
        aria-label={`Running: ${name}${port}`}
        data-part="running"
        className="max-w-32 text-xs"
        {...menu.trigger}
      >
        <span className="size-1.5 shrink-0 rounded-full bg-good" />
        <span className="truncate">{name}</span>
      </Button>
      {menu.popup}
    </>
  );
}
