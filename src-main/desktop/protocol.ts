import fs from 'node:fs';
import path from 'node:path';
import { app, protocol, session } from 'electron';
import { appOrigin } from '#contract/attachment';
import type { BlobStore } from '../attachments/blob-store';
import { isDecodableImage, mimeTypeOf } from '../attachments/classify';

/** The build output folder. This file is bundled into its `main` subfolder. */
export const outFolder = path.dirname(import.meta.dirname);

const scheme = new URL(appOrigin).protocol.slice(0, -1);

/** Inline styles are allowed because menus and dialogs are positioned with them. */
const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const headers = {
  'content-security-policy': contentSecurityPolicy,
  'x-content-type-options': 'nosniff',
};

const mimeTypes: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.woff2': 'font/woff2',
};

export function pageUrl(): string {
  const development = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL;
  return new URL(development ?? `${appOrigin}/index.html`).href;
}

export function registerScheme(): void {
  const privileges = { standard: true, secure: true, codeCache: true };
  protocol.registerSchemesAsPrivileged([{ scheme, privileges }]);
}

/** Serves the page's own files and attached images, and denies all permissions but writing the clipboard. */
export function serveApp(blobs: BlobStore): void {
  const pageFolder = path.join(outFolder, 'renderer');

  async function read(pathname: string): Promise<[Buffer, string | undefined]> {
    const [, image] = /^\/images\/(\w+)$/.exec(pathname) ?? [];
    if (image) {
      const bytes = await blobs.read(image);
      const type = await mimeTypeOf(bytes);
      return [bytes, isDecodableImage(type) ? type : undefined];
    }
    if (!/^(\/assets)?\/[\w.-]+$/.test(pathname)) {
      throw new Error('That is not a file of the page.');
    }
    return [fs.readFileSync(path.join(pageFolder, pathname)), mimeTypes[path.extname(pathname)]];
  }

  protocol.handle(scheme, async ({ url }) => {
    const [bytes, mimeType] = await read(new URL(url).pathname).catch(() => []);
    return bytes && mimeType
      ? new Response(new Uint8Array(bytes), { headers: { ...headers, 'content-type': mimeType } })
      : new Response(null, { status: 404 });
  });

  const isGranted = (permission: string): boolean => permission === 'clipboard-sanitized-write';
  session.defaultSession.setPermissionCheckHandler((_, permission) => isGranted(permission));
  session.defaultSession.setPermissionRequestHandler((_, permission, decide) =>
    decide(isGranted(permission)),
  );
}
