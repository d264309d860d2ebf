import { Maximize2, Minimize2, X } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useEffect, type ComponentType, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { panelWidths } from '#contract/limits';
import { panelTabs, type PanelTab } from '#contract/review';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { Panel } from '../navigation/panel';
import { IconButton } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { onDemand } from '../ui/on-demand';
import { ResizeEdge } from '../ui/resize-edge';
import { ChangesTab } from './changes-tab';

interface TabProps {
  readonly editor: DraftEditor;
}

const tabs: Record<PanelTab, { name: string; View: ComponentType<TabProps> }> = {
  changes: { name: 'Changes', View: ChangesTab },
  files: { name: 'Files', View: onDemand(() => import('../files/files-tab')) },
  preview: { name: 'Preview', View: onDemand(() => import('../preview/preview-tab')) },
};

export default function SidePanel({ editor }: TabProps): ReactNode {
  const panel = useStoreOf(Panel);
  const { tab, width, fillsWindow } = useStore(panel.layout);
  const { name, View } = tabs[tab];

  // The Composer may be hidden behind the panel, so focus it only after the panel has unmounted.
  useEffect(
    () => () => queueMicrotask(() => document.activeElement === document.body && focusComposer()),
    [],
  );

  return (
    <Tabs.Root asChild value={tab} onValueChange={(to) => panel.change({ tab: to as PanelTab })}>
      <section
        aria-label={name}
        data-side-panel
        tabIndex={-1}
        className={`@container visible flex flex-col bg-page outline-none contain-layout contain-size ${fillsWindow ? 'fixed inset-0 z-10' : 'relative border-l'}`}
        style={fillsWindow ? undefined : { flex: `0 1 ${width}px`, minWidth: panelWidths.least }}
      >
        {!fillsWindow && (
          <ResizeEdge
            label="Panel width"
            edge="left"
            size={width}
            limits={panelWidths}
            onResize={(wanted) => panel.layout.setState({ width: wanted })}
            onDone={() => panel.change({})}
          />
        )}
        <div
          data-actions="Side panel"
          className="flex h-11 shrink-0 items-center gap-0.5 border-b px-2"
        >
          <Tabs.List aria-label="Side panel" className="mr-auto flex gap-0.5">
            {panelTabs.map((one) => (
              <Tabs.Trigger
                key={one}
                value={one}
                data-command={one}
                className="h-7 rounded-md px-2.5 font-medium text-soft hover:bg-hover aria-selected:bg-chosen aria-selected:text-ink"
              >
                {tabs[one].name}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <IconButton
            icon={fillsWindow ? Minimize2 : Maximize2}
            label={fillsWindow ? 'Show the conversation' : 'Fill the window'}
            onClick={() => panel.change({ fillsWindow: !fillsWindow })}
          />
          <IconButton icon={X} label="Close the panel" onClick={() => panel.toggle(tab)} />
        </div>
        <Tabs.Content
          value={tab}
          tabIndex={-1}
          className="flex min-h-0 flex-1 flex-col outline-none"
        >
          <View editor={editor} />
        </Tabs.Content>
      </section>
    </Tabs.Root>
  );
}
