// What is done in each state that a tour reaches.
import path from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { expect, projectRoot } from './app';

const sizes = [
  [800, 600],
  [1280, 820],
];

/** As the theme setting does, without the wait for the file. */
async function inEachTheme({ page }, look) {
  for (const theme of ['dark', 'light']) {
    await page.evaluate((name) => (document.documentElement.dataset.theme = name), theme);
    await look(theme);
  }
}

export async function takePictures(app, state) {
  for (const [width, height] of sizes) {
    await app.resize(width, height);
    await inEachTheme(app, (theme) =>
      app.page.screenshot({
        path: path.join(projectRoot, 'dist', 'screenshots', `${state}-${theme}-${width}.png`),
      }),
    );
  }
}

export function checkWithAxe(app, state) {
  return inEachTheme(app, async (theme) => {
    // Its other mode opens a second page, which Electron does not allow.
    const { violations } = await new AxeBuilder({ page: app.page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(found, `${state}, ${theme}`).toEqual([]);
  });
}
