import type { WebContents } from 'electron';
import type { Inspector } from '../../preview/browser';

export function attachInspector({ debugger: channel }: WebContents): Inspector {
  channel.attach();
  return {
    send: async <Result>(method: string, parameters?: object) =>
      (await channel.sendCommand(method, parameters)) as Result,
    on<Parameters>(event: string, listener: (parameters: Parameters) => void, until: AbortSignal) {
      const hear = (_: unknown, method: string, parameters: unknown): void => {
        if (method === event) listener(parameters as Parameters);
      };
      channel.on('message', hear);
      until.addEventListener('abort', () => channel.off('message', hear));
    },
  };
}
