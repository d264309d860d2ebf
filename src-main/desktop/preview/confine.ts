// The previewed page is untrusted. This file takes away what Electron would let a page do by default.
import type { Event, WebContents, WebPreferences } from 'electron';
import { isWebAddress } from '#contract/preview';
import type { Inspector, ViewListener } from '../../preview/browser';

export const confinedPreferences: WebPreferences = {
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  // A page's alert is modal to the whole window, so it would block the Composer and Stop.
  disableDialogs: true,
  // Otherwise each hot reload would take the caret out of the Composer.
  focusOnNavigation: false,
  spellcheck: false,
};

/** A frame may also show content that its page made, which has no more rights than that page. */
const madeByPage = /^(about|blob|data):/;

export function confine(
  contents: WebContents,
  inspector: Inspector,
  listener: ViewListener,
  until: AbortSignal,
): void {
  const checkNavigation = (event: Event<{ url: string; isMainFrame: boolean }>): void => {
    const { url, isMainFrame } = event;
    if (isWebAddress(url)) {
      if (isMainFrame && !listener.mayNavigate(url)) event.preventDefault();
    } else if (isMainFrame || !madeByPage.test(url)) {
      event.preventDefault();
      listener.onBlocked('open an address that is not http or https');
    }
  };
  contents.on('will-frame-navigate', checkNavigation);
  contents.on('will-redirect', checkNavigation);

  contents.setWindowOpenHandler(() => {
    listener.onBlocked('open a window');
    return { action: 'deny' };
  });

  const { session } = contents;
  const refuseDownload = (event: Event): void => {
    event.preventDefault();
    listener.onBlocked('download a file');
  };
  session.on('will-download', refuseDownload);
  until.addEventListener('abort', () => session.off('will-download', refuseDownload));

  // The print dialog is modal to the window too, and Electron 45 has no option that disables it.
  // Without `runImmediately`, the view's first document is created before the script is known, and misses it.
  // The command fails only if the page has gone.
  const script = { source: 'window.print = () => {}', runImmediately: true };
  inspector.send('Page.addScriptToEvaluateOnNewDocument', script).catch(() => undefined);
  // Here, preventing the default means that the page cannot refuse to be left.
  contents.on('will-prevent-unload', (event) => event.preventDefault());
}
