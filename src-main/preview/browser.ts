// What a preview needs from Electron. `desktop/preview/` implements it.
import type { Rectangle } from '#contract/preview';
import type { KeyPress } from '#contract/shortcuts';
import type { PageError } from './page-errors';

export const hungReason = 'The page was stopped, because it did not respond.';

/** A place in a window, in that window's CSS pixels. The page is scaled to be `pageWidth` wide. */
export interface Placement extends Rectangle {
  readonly pageWidth: number;
}

/** Sends Chrome DevTools Protocol commands to a page, and listens to that page's events. */
export interface Inspector {
  send<Result>(method: string, parameters?: object): Promise<Result>;
  on<Parameters>(
    event: string,
    listener: (parameters: Parameters) => void,
    until: AbortSignal,
  ): void;
}

export interface ViewListener {
  /** Returns false to cancel a navigation that the page started. */
  mayNavigate(url: string): boolean;
  onNavigated(url: string, isNewDocument: boolean): void;
  onLoadingChange(): void;
  /** `error` is Chromium's name for the network error, such as `ERR_CONNECTION_REFUSED`. */
  onLoadFailed(url: string, error: string): void;
  /** The page has crashed, hung, closed itself or flooded its console, and the view is no longer usable. */
  onBroken(reason: string): void;
  onError(error: PageError): void;
  onBlocked(attempt: string): void;
  onShortcut(press: KeyPress): void;
  onReloadKey(): void;
  onEscape(): void;
}

export interface BrowserView {
  readonly inspector: Inspector;
  readonly progress: { isLoading: boolean; canGoBack: boolean; canGoForward: boolean };
  load(url: string): void;
  control(action: 'back' | 'forward' | 'reload' | 'focus' | 'blur' | 'devtools'): void;
  /** Shows the view in a client's window, or hides it. */
  place(at: { readonly clientId: number; readonly placement: Placement } | null): void;
  /** `area` is in the page's CSS pixels. Returns null if the page does not draw in time. */
  capture(format: 'png' | 'jpeg', area?: Rectangle): Promise<Buffer | null>;
  close(): void;
}

export interface Browser {
  createView(folderId: string, listener: ViewListener): BrowserView;
  /** Calls `onGone` once if the client's window closes, or its page reloads or crashes. */
  watchClient(clientId: number, onGone: () => void, until: AbortSignal): void;
  openOutside(url: string): Promise<void>;
  /** Deletes the folder's cookies, storage and cache. */
  clear(folderId: string): Promise<void>;
  /** Writes every folder's cookies and storage to disk. */
  flush(): Promise<void>;
}
