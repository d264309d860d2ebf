import { useEffect, useState } from 'react';
import type { SettingsView } from '#contract/settings';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { useSetup } from '../library/use-library';
import { useRequest } from '../ui/use-request';
import { SettingsStore } from './settings-store';

/** Reloads whenever `settings.json` or an API key changes. Undefined until the first load. */
export function useSettingsView(): SettingsView | undefined {
  const settings = useStoreOf(SettingsStore);
  const { stamp } = useSetup();
  const [view, setView] = useState<SettingsView>();
  useEffect(() => unlessOutdated(settings.read(), setView), [settings, stamp]);
  return view;
}

export function useSettingsForm() {
  const settings = useStoreOf(SettingsStore);
  const request = useRequest();
  const set = async (...change: Parameters<SettingsStore['change']>): Promise<boolean> =>
    (await request.make(settings.change(...change))) !== undefined;
  return { ...request, set };
}

export function freeId(wanted: string, taken: readonly { id: string }[]): string {
  let id = wanted;
  for (let count = 2; taken.some((entry) => entry.id === id); count++) id = `${wanted}-${count}`;
  return id;
}
