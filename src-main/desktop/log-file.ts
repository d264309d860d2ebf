import path from 'node:path';
import type { Log } from '../base/log';

const rotateAtBytes = 1024 * 1024;

export function logFolder(dataFolder: string): string {
  return path.join(dataFolder, 'logs');
}

/** Logs an error's message and stack and nothing else, because its other fields can contain a prompt or an API key. */
export function createLog(dataFolder: string): Log {
  const load = async () => {
    const { default: logger } = await import('electron-log/node');
    logger.transports.file.resolvePathFn = () => path.join(logFolder(dataFolder), 'holdfast.log');
    logger.transports.file.maxSize = rotateAtBytes;
    return logger;
  };
  let loading: ReturnType<typeof load> | undefined;

  return (what, error) => {
    const cause = error instanceof Error ? error.stack : '';
    void (loading ??= load()).then((logger) => logger.warn(what, cause));
  };
}
