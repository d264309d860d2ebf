import type { AppEvent } from './events';
import type { Reply } from './reply';
import type { Payload, RequestName, Result } from './requests';
import type { ScreenMessage, TerminalLink } from './terminal';

export const channels = {
  request: 'holdfast:request',
  events: 'holdfast:events',
  terminal: 'holdfast:terminal',
} as const;

/** The page hands over a `File`, never a path, so it can attach only what the user gave it. */
export type PagePayload<Name extends RequestName> = Name extends 'attachFile'
  ? Omit<Payload<Name>, 'source'> & { file: File }
  : Payload<Name>;

export type Methods = {
  readonly [Name in RequestName]: (payload: PagePayload<Name>) => Promise<Reply<Result<Name>>>;
};

/** `window.holdfast` */
export interface Bridge extends Methods {
  readonly subscribe: (listener: (event: AppEvent) => void) => () => void;
  /** Opens a message channel of its own to one terminal, which bypasses the main process. */
  readonly connectTerminal: (
    terminalId: string,
    listener: (message: ScreenMessage) => void,
  ) => TerminalLink;
}
