import { z } from 'zod';
import { limits, terminalHeights } from './limits';
import { request } from './request';
import { count, id, name, profile, sessionId } from './shapes';
import type { ProjectScript } from './terminal';

/** The page chooses a new tab's id, so that it can show the tab at once and repeat the request safely. */
const newTab = { draftId: id, terminalId: id };

export const terminalRequests = {
  /** Starts a shell in a new tab, or in a tab whose shell is not running. */
  openShell: request(newTab).returns(),
  runInTerminal: request({
    ...newTab,
    line: z.string().min(1).max(limits.draftCharacters),
  }).returns(),
  /** If the sign-in succeeds, the failed message is retried with `profile`. */
  signInInTerminal: request({
    ...newTab,
    operationId: id,
    revision: count,
    methodId: name,
    profile,
  }).returns(),
  /** Runs a git action again, this time where it can ask for a password. */
  repeatInTerminal: request({ terminalId: id, sessionId, operationId: id }).returns(),
  /** Returns the id of the command's tab. A command that already runs is left alone unless `restarts`. */
  startRunCommand: request({ draftId: id, name, restarts: z.boolean() }).returns<string>(),
  stopTerminal: request({ terminalId: id }).returns(),
  /** Without `isAgreed`, a busy tab stays open, and the programs that run in it are returned. */
  closeTerminal: request({ terminalId: id, isAgreed: z.boolean() }).returns<readonly string[]>(),
  listProjectScripts: request({ draftId: id }).returns<readonly ProjectScript[]>(),
  setTerminalLayout: request({
    height: z.int().min(terminalHeights.least).max(terminalHeights.most),
    shown: z.record(id, id),
  }).returns(),
  usesScreenReader: request({}).returns<boolean>(),
};
