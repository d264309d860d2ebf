// A window like Holdfast's, on the address in PAGE_URL. Without one, it waits to be given a page.
const { app, BrowserWindow } = require('electron');

globalThis.opened = app.whenReady().then(() => {
  const window = new BrowserWindow({ width: 1280, height: 820, autoHideMenuBar: true });
  if (process.env.PAGE_URL) void window.loadURL(process.env.PAGE_URL);
  return window;
});
