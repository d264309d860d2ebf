/** The widths that the page can be given, in CSS pixels. Null fills the panel. */
export const deviceWidths = { full: null, tablet: 820, phone: 390 } as const;
export type Device = keyof typeof deviceWidths;

export const previewLimits = {
  loadedPages: 3,
  hiddenMs: 10 * 60_000,
  keptErrors: 200,
  errorCharacters: 2000,
  elementHtmlBytes: 4096,
  addressCharacters: 8000,
} as const;

export type PreviewStatus =
  /** The folder has no address yet. */
  | { readonly kind: 'empty' }
  /** The first document of a newly loaded page has not arrived yet. */
  | { readonly kind: 'opening' }
  | { readonly kind: 'shown' }
  /** Nothing answers at the address. Holdfast tries again for as long as the preview is in view. */
  | { readonly kind: 'waiting' }
  /** The page cannot be shown until the user reloads it. */
  | { readonly kind: 'stopped'; readonly reason: string };

export interface PreviewState {
  readonly folderId: string;
  /** As the folder's host would name it. Over SSH, the page is loaded from a forwarded port instead. */
  readonly address: string | null;
  readonly status: PreviewStatus;
  readonly isLoading: boolean;
  readonly canGoBack: boolean;
  readonly canGoForward: boolean;
  readonly errorCount: number;
  /** The last thing that the page tried and was refused, such as "open a window". */
  readonly blocked: string | null;
}

export interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** A file for the Composer to attach. */
export interface PreviewFile {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

export function isWebAddress(address: string): boolean {
  return ['http:', 'https:'].includes(URL.parse(address)?.protocol ?? '');
}

/** Servers print 0.0.0.0 or [::] when they listen on every interface, which includes loopback. */
const loopbackHost = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export function isLoopback(address: string): boolean {
  return isWebAddress(address) && loopbackHost.test(new URL(address).hostname);
}
