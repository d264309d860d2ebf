// The least that a terminal can be: xterm.js in a window like Holdfast's, and node-pty in its main process.
const { app, BrowserWindow, ipcMain } = require('electron');
const { spawn } = require('node-pty');

// The flow control that xterm.js recommends, with the same limits as Holdfast's.
const pauseAt = 100_000;
const resumeUnder = 5000;

ipcMain.once('open', ({ sender }, size) => {
  const { SHELL, HOME } = process.env;
  const pty = spawn(SHELL, ['-l'], { ...size, name: 'xterm-256color', cwd: HOME });
  let unparsed = 0;
  pty.onData((text) => {
    if (sender.isDestroyed()) return;
    sender.send('output', text);
    unparsed += text.length;
    if (unparsed >= pauseAt) pty.pause();
  });
  ipcMain.on('parsed', (_, length) => {
    unparsed -= length;
    if (unparsed < resumeUnder) pty.resume();
  });
  ipcMain.on('input', (_, text) => pty.write(text));
});

void app.whenReady().then(() => {
  const webPreferences = { nodeIntegration: true, contextIsolation: false };
  const window = new BrowserWindow({
    width: 1280,
    height: 820,
    autoHideMenuBar: true,
    webPreferences,
  });
  return window.loadURL(process.env.PAGE_URL);
});
