import { utilityProcess, type MessagePortMain } from 'electron';
import type { StartPtyHost } from '../terminals/pty-client';
import entry from './pty-host-entry?modulePath';

export const startPtyHost: StartPtyHost = (onReport, onExit) => {
  const child = utilityProcess.fork(entry, [], { serviceName: 'Holdfast terminals' });
  child.on('message', onReport).once('exit', onExit);
  return {
    send: (order, port) => child.postMessage(order, port ? [port as MessagePortMain] : []),
    kill: () => void (child.pid ? child.kill() : child.once('spawn', () => child.kill())),
  };
};
