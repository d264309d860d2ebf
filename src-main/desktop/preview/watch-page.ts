// Reports what a previewed page does: where it navigates, what it logs, and when it breaks.
import type { WebContents } from 'electron';
import { isWebAddress } from '#contract/preview';
import { hungReason, type Inspector, type ViewListener } from '../../preview/browser';

/**
 * Each console message, title change, dialog and failed request is a task on the main process's thread, which
 * also saves keys and handles Stop. Electron 45 cannot mute a page, so one that floods is ended before a
 * backlog forms. A long message counts as several.
 */
const flood = { burst: 5000, perMs: 1, charactersPerMessage: 4000 };

interface LogEntry {
  readonly source: string;
  readonly level: string;
  readonly text: string;
  readonly url?: string;
}

export function watchPage(
  contents: WebContents,
  inspector: Inspector,
  listener: ViewListener,
  until: AbortSignal,
): void {
  let allowance = flood.burst;
  let countedAt = performance.now();
  const countMessage = (text: string): void => {
    const now = performance.now();
    allowance = Math.min(allowance + (now - countedAt) * flood.perMs, flood.burst);
    allowance -= 1 + text.length / flood.charactersPerMessage;
    countedAt = now;
    if (allowance < 0) {
      listener.onBroken('The page was stopped, because it sent thousands of messages at once.');
    }
  };

  contents.on('page-title-updated', (_, title) => countMessage(title));
  contents.on('did-navigate', (_, url) => isWebAddress(url) && listener.onNavigated(url, true));
  contents.on('did-navigate-in-page', (_, url, isMainFrame) => {
    if (isMainFrame && isWebAddress(url)) listener.onNavigated(url, false);
  });
  contents.on('did-fail-load', (_, _code, error, url, isMainFrame) => {
    if (isMainFrame && isWebAddress(url) && error !== 'ERR_ABORTED') {
      listener.onLoadFailed(url, error);
    }
  });
  contents.on('did-start-loading', () => listener.onLoadingChange());
  contents.on('did-stop-loading', () => listener.onLoadingChange());

  contents.on('render-process-gone', () => listener.onBroken('The page crashed.'));
  contents.on('destroyed', () => listener.onBroken('The page closed itself.'));
  contents.on('unresponsive', () => {
    // A page that is paused at a breakpoint does not respond either.
    if (contents.isDevToolsOpened()) return;
    listener.onBroken(hungReason);
  });

  contents.on('console-message', ({ level, message, sourceId, lineNumber }) => {
    if (level === 'error') {
      listener.onError({ kind: 'console', text: message, url: sourceId, line: lineNumber });
    }
    countMessage(message);
  });
  // The Log domain reports failed requests only, whereas `webRequest` would route every request through main.
  inspector.on<{ entry: LogEntry }>(
    'Log.entryAdded',
    ({ entry: { source, level, text, url = '' } }) => {
      if (source === 'network' && level === 'error') {
        listener.onError({ kind: 'request', text, url });
      }
      countMessage(text);
    },
    until,
  );
  inspector.on<{ type: string; message: string }>(
    'Page.javascriptDialogOpening',
    ({ type, message }) => {
      if (type !== 'beforeunload') listener.onBlocked('show a dialog');
      countMessage(message);
    },
    until,
  );
  // These fail only if the page has gone, which is reported above.
  void Promise.allSettled([inspector.send('Log.enable'), inspector.send('Page.enable')]);
}
