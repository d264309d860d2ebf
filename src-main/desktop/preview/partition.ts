import { session, type Session } from 'electron';

/** Each folder has a session of its own on disk. It has no handler for Holdfast's scheme. */
export function partitionOf(folderId: string): Session {
  const partition = session.fromPartition(`persist:preview-${folderId}`);
  // A new session grants every permission until it is given these handlers.
  partition.setPermissionCheckHandler(() => false);
  partition.setPermissionRequestHandler((_contents, _permission, decide) => decide(false));
  partition.setDevicePermissionHandler(() => false);
  // The spell checker would download its dictionaries.
  partition.setSpellCheckerEnabled(false);
  return partition;
}

const sessionCookieSeconds = 30 * 24 * 60 * 60;

/** Chromium drops cookies without an expiry date at a quit, which would sign the user out, so they get one. */
export async function saveCookies({ cookies }: Session): Promise<void> {
  const expirationDate = Date.now() / 1000 + sessionCookieSeconds;
  const undated = await cookies.get({ session: true });
  // A cookie that Chromium refuses to set again must not keep the others from being saved.
  await Promise.allSettled(
    undated.map(({ domain = '', hostOnly, ...cookie }) => {
      const url = `${cookie.secure ? 'https' : 'http'}://${domain.replace(/^\./, '')}`;
      return cookies.set({ ...cookie, url, expirationDate, ...(!hostOnly && { domain }) });
    }),
  );
  await cookies.flushStore();
}
