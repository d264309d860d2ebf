import { setTimeout as delay } from 'node:timers/promises';
import {
  BrowserWindow,
  webContents,
  WebContentsView,
  type Event,
  type Input,
  type Session,
  type WebContents,
} from 'electron';
import type { Rectangle } from '#contract/preview';
import { isAppShortcut, shortcutOf } from '#contract/shortcuts';
import type { BrowserView, Inspector, Placement, ViewListener } from '../../preview/browser';
import { showContextMenu } from '../context-menu';
import { confine, confinedPreferences } from './confine';
import { attachInspector } from './inspector';
import { watchPage } from './watch-page';

/** `capturePage` never answers if the page cannot draw. */
const captureDeadlineMs = 3000;
const isMac = process.platform === 'darwin';

/** A page in a native view, which lies above the page of the window that shows it. */
export class PreviewView implements BrowserView {
  readonly inspector: Inspector;
  readonly #view: WebContentsView;
  readonly #contents: WebContents;
  readonly #closed = new AbortController();
  readonly #listener: ViewListener;
  #window: BrowserWindow | undefined;
  #scale = 1;

  constructor(session: Session, listener: ViewListener) {
    this.#view = new WebContentsView({ webPreferences: { ...confinedPreferences, session } });
    this.#view.setBackgroundColor('#ffffff');
    const contents = (this.#contents = this.#view.webContents);
    const { signal } = this.#closed;
    this.#listener = silentAfter(signal, listener);
    this.inspector = attachInspector(contents);

    watchPage(contents, this.inspector, this.#listener, signal);
    confine(contents, this.inspector, this.#listener, signal);
    contents.on('before-input-event', (event, input) => this.#onKey(event, input));
    contents.on('context-menu', (_, target) => showContextMenu(contents, target));
    // Chromium keeps a zoom factor for each host name, so a navigation can change it.
    contents.on('did-navigate', () => contents.setZoomFactor(this.#scale));
  }

  get progress(): BrowserView['progress'] {
    const { navigationHistory } = this.#contents;
    return {
      isLoading: this.#contents.isLoading(),
      canGoBack: navigationHistory.canGoBack(),
      canGoForward: navigationHistory.canGoForward(),
    };
  }

  load(url: string): void {
    // `watchPage` reports a failure, as it does for a navigation that the page starts.
    this.#contents.loadURL(url).catch(() => undefined);
  }

  control(action: Parameters<BrowserView['control']>[0]): void {
    const contents = this.#contents;
    const actions = {
      back: () => contents.navigationHistory.goBack(),
      forward: () => contents.navigationHistory.goForward(),
      reload: () => contents.reload(),
      focus: () => contents.focus(),
      blur: () => this.#returnFocus(),
      devtools: () => contents.openDevTools({ mode: 'detach' }),
    };
    actions[action]();
  }

  place(at: { clientId: number; placement: Placement } | null): void {
    const owner = at && webContents.fromId(at.clientId);
    const window = owner && BrowserWindow.fromWebContents(owner);
    if (!window) {
      this.#returnFocus();
      return this.#view.setVisible(false);
    }
    if (window !== this.#window) {
      this.#detach();
      window.contentView.addChildView(this.#view);
      this.#window = window;
    }
    const bounds = scaled(at.placement, owner.getZoomFactor());
    const scale = (at.placement.width * owner.getZoomFactor()) / (at.placement.pageWidth || 1);
    this.#view.setBounds(bounds);
    this.#view.setVisible(true);
    if (scale > 0 && scale !== this.#scale) this.#contents.setZoomFactor((this.#scale = scale));
  }

  async capture(format: 'png' | 'jpeg', area?: Rectangle): Promise<Buffer | null> {
    const visiblePart = area && clipped(scaled(area, this.#scale), this.#view.getBounds());
    const picture = await Promise.race([
      this.#contents.capturePage(visiblePart).catch(() => null),
      delay(captureDeadlineMs, null, { ref: false }),
    ]);
    if (!picture || picture.isEmpty()) return null;
    return format === 'png' ? picture.toPNG() : picture.toJPEG(90);
  }

  close(): void {
    this.#closed.abort();
    this.#returnFocus();
    this.#detach();
    if (!this.#contents.isDestroyed()) this.#contents.close();
  }

  /** This runs before the page sees the key, so a page can neither swallow a shortcut nor delay it. */
  #onKey(event: Event, { type, key, code, control, meta, shift, alt }: Input): void {
    if (type !== 'keyDown') return;
    const press = { key, code, ctrlKey: control, metaKey: meta, shiftKey: shift, altKey: alt };
    if (key === 'Escape') this.#listener.onEscape();
    if (key === 'F5' || shortcutOf(press, isMac) === 'R') {
      event.preventDefault();
      this.#listener.onReloadKey();
    } else if (isAppShortcut(press, isMac)) {
      event.preventDefault();
      this.#returnFocus();
      this.#listener.onShortcut(press);
    }
  }

  #returnFocus(): void {
    const hasFocus = this.#contents.isDestroyed() || this.#contents.isFocused();
    if (hasFocus && this.#window?.isDestroyed() === false && this.#window.isFocused()) {
      this.#window.webContents.focus();
    }
  }

  #detach(): void {
    if (this.#window?.isDestroyed() === false) this.#window.contentView.removeChildView(this.#view);
    this.#window = undefined;
  }
}

/** Events that were already queued still arrive after a view is closed, and must not reach its successor. */
function silentAfter(closed: AbortSignal, listener: ViewListener): ViewListener {
  return new Proxy(listener, {
    get: (target, name: keyof ViewListener) =>
      closed.aborted ? () => false : target[name].bind(target),
  });
}

function scaled({ x, y, width, height }: Rectangle, factor: number): Rectangle {
  const scale = (length: number): number => Math.round(length * factor);
  return { x: scale(x), y: scale(y), width: scale(width), height: scale(height) };
}

function clipped(area: Rectangle, { width, height }: Rectangle): Rectangle {
  const [x, y] = [Math.max(area.x, 0), Math.max(area.y, 0)];
  return {
    x,
    y,
    width: Math.max(Math.min(area.x + area.width, width) - x, 1),
    height: Math.max(Math.min(area.y + area.height, height) - y, 1),
  };
}
