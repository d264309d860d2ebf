import { contextBridge, ipcRenderer, webFrame, webUtils } from 'electron';
import { channels, type Bridge } from '#contract/bridge';
import type { AppEvent } from '#contract/events';
import { limits, limitMessages } from '#contract/limits';
import type { Reply } from '#contract/reply';
import type { RequestName, Result } from '#contract/requests';
import type { ScreenMessage } from '#contract/terminal';
import { releaseMemoryAtRest } from './release-memory';

/** Filled in from the contract by the build. */
declare const REQUEST_NAMES: RequestName[];

function send<Name extends RequestName>(name: Name, payload: unknown) {
  return ipcRenderer.invoke(channels.request, name, payload) as Promise<Reply<Result<Name>>>;
}

const attachFile: Bridge['attachFile'] = async ({ file, ...attachment }) => {
  const path = webUtils.getPathForFile(file);
  if (!path && file.size > limits.copiedFileBytes) {
    return { ok: false, reason: 'too_large', message: limitMessages.file };
  }
  const source = path ? { path } : { bytes: new Uint8Array(await file.arrayBuffer()) };
  return send('attachFile', { ...attachment, source });
};

const subscribe: Bridge['subscribe'] = (listener) => {
  const forward = (_: unknown, events: readonly AppEvent[]): void => {
    for (const event of events) {
      try {
        listener(event);
      } catch (error) {
        reportError(error);
      }
    }
  };
  ipcRenderer.on(channels.events, forward);
  return () => void ipcRenderer.off(channels.events, forward);
};

const connectTerminal: Bridge['connectTerminal'] = (terminalId, listener) => {
  const { port1: own, port2: other } = new MessageChannel();
  own.onmessage = ({ data }) => listener(data as ScreenMessage);
  ipcRenderer.postMessage(channels.terminal, terminalId, [other]);
  return { send: (message) => own.postMessage(message), close: () => own.close() };
};

const methods = REQUEST_NAMES.map((name) => [name, (payload = {}) => send(name, payload)] as const);

contextBridge.exposeInMainWorld('holdfast', {
  ...Object.fromEntries(methods),
  attachFile,
  subscribe,
  connectTerminal,
});

// Clearing the cache also has Chromium collect garbage and return the space to the system.
releaseMemoryAtRest(() => webFrame.clearCache());
