import { useEffect, useState } from 'react';
import type { Payload } from '#contract/requests';
import type { SettingsView } from '#contract/settings';
import { useRequest } from '../ui/use-request';
import { useSetup, useStores } from '../use-stores';

/** Read again whenever the file or a key changes. Undefined until it has first been read. */
export function useSettingsView(): SettingsView | undefined {
  const { connection, toasts } = useStores();
  const { stamp } = useSetup();
  const [view, setView] = useState<SettingsView>();
  useEffect(() => {
    let isCurrent = true;
    void toasts
      .report(connection.once('readSettings', {}))
      .then((read) => isCurrent && setView(read));
    return () => void (isCurrent = false);
  }, [connection, toasts, stamp]);
  return view;
}

/** A form's requests, and a way to set one value in `settings.json` or to remove it. */
export function useSettingsForm() {
  const { connection } = useStores();
  const request = useRequest();
  const set = async (
    ...[key, value]: [Payload<'changeSetting'>['key'], Payload<'changeSetting'>['value']?]
  ) => (await request.make(connection.once('changeSetting', { key, value }))) !== undefined;
  return { ...request, set };
}

/** A key for a new entry that no entry has yet. */
export function freeId(wanted: string, taken: readonly { id: string }[]): string {
  let id = wanted;
  for (let count = 2; taken.some((entry) => entry.id === id); count++) id = `${wanted}-${count}`;
  return id;
}
