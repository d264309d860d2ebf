// Loaded into the app's main process through NODE_OPTIONS. It runs each function that comes in on
// stdin, and answers on stdout. The inspector could do that too, but it breaks into running code.
delete process.env.NODE_OPTIONS;

const { createInterface } = process.getBuiltinModule('node:readline');
const { createRequire } = process.getBuiltinModule('node:module');

setImmediate(() => {
  const electron = createRequire(__filename)('electron');
  createInterface({ input: process.stdin }).on('line', async (line) => {
    const { id, work, argument } = JSON.parse(line);
    let answer;
    try {
      answer = { value: await (0, eval)(`(${work})`)(electron, argument) };
    } catch (error) {
      answer = { error: String(error) };
    }
    process.stdout.write(`steering ${id} ${JSON.stringify(answer)} end\n`);
  });
});
