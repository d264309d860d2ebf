import { Tabs } from 'radix-ui';
import type { ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { useSetup } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Dialog } from '../ui/dialog';
import { AgentsSection } from './agents-section';
import { CheckpointsSection } from './checkpoints-section';
import { GeneralSection } from './general-section';
import { McpSection } from './mcp-section';
import { ProjectsSection } from './projects-section';
import { ProvidersSection } from './providers-section';
import { SettingsStore } from './settings-store';
import { useSettingsView } from './use-settings';

const sections = [
  { id: 'general', name: 'General', Section: GeneralSection },
  { id: 'agents', name: 'Agents', Section: AgentsSection },
  { id: 'providers', name: 'Providers', Section: ProvidersSection },
  { id: 'mcp', name: 'MCP servers', Section: McpSection },
  { id: 'checkpoints', name: 'Checkpoints', Section: CheckpointsSection },
  { id: 'projects', name: 'Projects', Section: ProjectsSection },
];

export default function SettingsDialog({ section = 'general' }: { section?: string }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const settings = useStoreOf(SettingsStore);
  const { problems } = useSetup();
  const view = useSettingsView();

  return (
    <Dialog title="Settings" width="w-176 h-160" onClose={overlays.close}>
      <Tabs.Root defaultValue={section} className="space-y-4">
        <div className="flex flex-wrap items-center justify-between gap-x-2 border-b">
          <Tabs.List aria-label="Sections" className="flex flex-wrap gap-x-4">
            {sections.map(({ id, name }) => (
              <Tabs.Trigger
                key={id}
                value={id}
                className="-mb-px h-8 border-b-2 border-transparent text-soft hover:text-ink aria-selected:border-accent aria-selected:text-ink"
              >
                {name}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <Button look="quiet" onClick={() => settings.openFile()}>
            Open settings.json
          </Button>
        </div>
        {problems.length > 0 && <Callout tone="warning">{problems.join('\n')}</Callout>}
        {sections.map(({ id, Section }) => (
          <Tabs.Content key={id} value={id} className="space-y-4 outline-offset-4">
            {view && <Section view={view} />}
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
