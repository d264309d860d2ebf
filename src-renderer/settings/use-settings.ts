import { useEffect, useState } from 'react';
import type { SettingsView } from '#contract/settings';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { useSetup } from '../library/use-library';
import { useRequest } from '../ui/use-request';
import { SettingsStore } from './settings-store';

/** Read again whenever the file or a key changes. Undefined until it has first been read. */
export function useSettingsView(): SettingsView | undefined {
  const settings = useStoreOf(SettingsStore);
  const { stamp } = useSetup();
  const [view, setView] = useState<SettingsView>();
  useEffect(() => unlessOutdated(settings.read(), setView), [settings, stamp]);
  return view;
}

/** A form's requests, and a way to set one value in `settings.json` or to remove it. */
export function useSettingsForm() {
  const settings = useStoreOf(SettingsStore);
  const request = useRequest();
  const set = async (...change: Parameters<SettingsStore['change']>): Promise<boolean> =>
    (await request.make(settings.change(...change))) !== undefined;
  return { ...request, set };
}

/** A key for a new entry that no entry has yet. */
export function freeId(wanted: string, taken: readonly { id: string }[]): string {
  let id = wanted;
  for (let count = 2; taken.some((entry) => entry.id === id); count++) id = `${wanted}-${count}`;
  return id;
}
