// Draws resources/icon.svg as PNGs. It runs in Electron, so no image library is needed.
import fs from 'node:fs';
import path from 'node:path';
import { app, BrowserWindow } from 'electron';
import { root } from './commands.mjs';

const resources = path.join(root, 'resources');
const linuxSizes = [16, 32, 48, 64, 128, 256, 512];

/** The tile is 896 units wide. A macOS icon leaves more room around it than the others do. */
const pictures = [
  { file: 'icon.png', size: 512, margin: 32 },
  { file: 'icon-mac.png', size: 1024, margin: 108 },
  ...linuxSizes.map((size) => ({ file: `icons/${size}x${size}.png`, size, margin: 32 })),
];

/**
 * Runs in the page.
 * @param {string} svg
 * @param {number} size
 */
async function draw(svg, size) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  canvas.getContext('2d')?.drawImage(image, 0, 0, size, size);
  return canvas.toDataURL().split(',')[1];
}

async function render() {
  const source = fs.readFileSync(path.join(resources, 'icon.svg'), 'utf8');
  const { webContents } = new BrowserWindow({ show: false, webPreferences: { offscreen: true } });
  await webContents.loadURL('about:blank');
  fs.mkdirSync(path.join(resources, 'icons'), { recursive: true });

  for (const { file, size, margin } of pictures) {
    const [corner, width] = [64 - margin, 896 + 2 * margin];
    const svg = source.replace(/viewBox=".*?"/, `viewBox="${corner} ${corner} ${width} ${width}"`);
    /** @type {string} */
    const png = await webContents.executeJavaScript(`(${draw})(${JSON.stringify(svg)}, ${size})`);
    fs.writeFileSync(path.join(resources, file), png, 'base64');
  }
}

app.disableHardwareAcceleration();
app
  .whenReady()
  .then(render)
  .then(
    () => app.exit(0),
    (error) => {
      console.error(error);
      app.exit(1);
    },
  );
