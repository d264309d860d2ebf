import path from 'node:path';
import { utilityProcess, type MessagePortMain } from 'electron';
import type { StartPtyHost } from '../terminals/pty-client';
import { outFolder } from './protocol';

export const startPtyHost: StartPtyHost = (onReport, onExit) => {
  const entry = path.join(outFolder, 'main', 'pty-host.js');
  const child = utilityProcess.fork(entry, [], { serviceName: 'Holdfast terminals' });
  child.on('message', onReport).once('exit', onExit);
  return {
    send: (order, port) => child.postMessage(order, port ? [port as MessagePortMain] : []),
    kill: () => void (child.pid ? child.kill() : child.once('spawn', () => child.kill())),
  };
};
