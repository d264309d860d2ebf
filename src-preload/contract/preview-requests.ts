import { z } from 'zod';
import { previewLimits, type PreviewFile } from './preview';
import { request } from './request';
import { id } from './shapes';

const draftId = id;
const length = z.number().min(0).max(100_000);

/** The requests of the Preview tab. `draftId` selects the folder. The state arrives as an event. */
export const previewRequests = {
  /** Gives the folder's preview to this window, and loads its last address if it is not loaded. */
  openPreview: request({ draftId }).returns(),
  /** Tells main that this window no longer shows a preview. */
  leavePreview: request({}).returns(),
  /** Sets where this window's preview lies. Null hides the page, as while a menu is open. */
  placePreview: request({
    placement: z
      .object({ x: length, y: length, width: length, height: length, pageWidth: length })
      .nullable(),
  }).returns(),
  /** Returns a picture of this window's preview as a data URL, or null if the page does not draw in time. */
  takePreviewStill: request({}).returns<string | null>(),
  goToAddress: request({
    draftId,
    address: z.string().max(previewLimits.addressCharacters),
  }).returns(),
  /** Keeps the path of the folder's last address if that was on this port. */
  goToPort: request({ draftId, port: z.int().min(1).max(65_535) }).returns(),
  controlPreview: request({
    draftId,
    action: z.enum(['back', 'forward', 'reload', 'focus', 'devtools', 'browser', 'stop-picking']),
  }).returns(),
  /** For an element, this waits for the user's click. It returns no files if picking is cancelled. */
  collectFromPreview: request({
    draftId,
    what: z.enum(['element', 'screenshot', 'errors']),
  }).returns<readonly PreviewFile[]>(),
  /** The ports on which the tools of the folder's running turns listen. */
  findTurnPorts: request({ draftId }).returns<readonly number[]>(),
};
