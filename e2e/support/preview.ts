import type { Locator, Page } from '@playwright/test';
import { expect, type App } from './app';
import type { Display } from './display';

/** The Preview tab, used with the real pointer. Playwright sees the previewed page as another window. */
export class PreviewTab {
  constructor(
    readonly app: App,
    readonly display: Display,
  ) {}

  get region() {
    return this.app.page.getByRole('region', { name: 'Preview', exact: true });
  }
  get address() {
    return this.region.getByRole('textbox', { name: 'Address' });
  }

  async open(address: string) {
    await this.app.page.keyboard.press('Control+Shift+B');
    await expect(this.address).toBeFocused();
    await this.goTo(address);
  }

  async goTo(address: string) {
    await this.address.fill(address);
    await this.address.press('Enter');
  }

  /** Waits for the loaded page that has this title. */
  async page(title: string): Promise<Page> {
    let found;
    await expect(async () => {
      const pages = this.app.electron.context().pages();
      const previewed = pages.filter((page) => page.url().startsWith('http'));
      // A page that hangs never gives its title, so take the first that answers with the right one.
      found = await Promise.any(
        previewed.map(async (page) => {
          await expect(page).toHaveTitle(title, { timeout: 500 });
          return page;
        }),
      );
    }).toPass();
    // Without a listener, Playwright would answer the page's dialogs before Holdfast does.
    return found.on('dialog', () => undefined);
  }

  /** The native views of the first window that are visible, with their places on the screen. */
  views() {
    return this.app.inMain(({ BrowserWindow }) => {
      const [window] = BrowserWindow.getAllWindows();
      const origin = window.getContentBounds();
      const shown = window.contentView.children.filter((view) => view.getVisible());
      return shown.map((view) => {
        const { x, y, width, height } = view.getBounds();
        return { x: origin.x + x, y: origin.y + y, width, height };
      });
    });
  }

  /** The middle of an element of the previewed page, on the screen. */
  async pointAt(element: Locator) {
    await expect.poll(() => this.views()).toHaveLength(1);
    const [view] = await this.views();
    const scale = view.width / (await element.page().evaluate(() => innerWidth));
    const { x, y, width, height } = await element.boundingBox();
    return [view.x + (x + width / 2) * scale, view.y + (y + height / 2) * scale].map(Math.round);
  }

  async click(element: Locator) {
    await this.display.xdotool('mousemove', ...(await this.pointAt(element)), 'click', 1);
  }

  /** A page runs debugger commands in order, so the answer to a later one shows that inspect mode is on. */
  async pick(element: Locator) {
    const [x, y] = await this.pointAt(element);
    await this.app.button('Pick an element').click();
    await expect(this.app.button('Pick an element')).toHaveAttribute('aria-pressed', 'true');
    await this.app.inMain(({ webContents }) =>
      Promise.all(
        webContents
          .getAllWebContents()
          .filter((contents) => contents.debugger.isAttached())
          .map((contents) => contents.debugger.sendCommand('Runtime.getIsolateId')),
      ),
    );
    await this.display.xdotool('mousemove', x - 1, y, 'mousemove', x, y, 'click', 1);
    await expect(this.app.message).toBeFocused();
  }
}
