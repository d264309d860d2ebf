// The entry point of the terminals' utility process.
import { serveTerminals } from '../terminals/pty-host/serve';

const { parentPort } = process;
parentPort.on(
  'message',
  serveTerminals((report) => parentPort.postMessage(report)),
);
