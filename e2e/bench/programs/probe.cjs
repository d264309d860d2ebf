// Loaded with `electron -r` before each app under measurement. It runs the benchmark's code in the
// main process or the page, so that no debugger is attached and no app pays more than another.
const electron = require('electron');
const { Socket } = require('node:net');
const { createInterface } = require('node:readline');

const page = new Promise((resolve) => {
  electron.app.once('web-contents-created', (_, contents) => {
    contents.once('did-navigate', () => resolve(contents));
  });
});

const runners = {
  main: (code) => (0, eval)(code)(electron),
  // A frame runs it at once, whereas its web contents would wait for the end of loading.
  page: async (code) => (await page).mainFrame.executeJavaScript(code),
};

const channel = new Socket({ fd: 3 });
createInterface({ input: channel }).on('line', async (line) => {
  const { id, where, code } = JSON.parse(line);
  const answer = (outcome) => channel.write(`${JSON.stringify({ id, ...outcome })}\n`);
  try {
    answer({ value: await runners[where](code) });
  } catch (error) {
    answer({ error: String(error?.message ?? error) });
  }
});
