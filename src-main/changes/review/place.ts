import { Refused } from '#contract/reply';
import type { DraftStore } from '../../drafts/draft-store';
import type { HostFolder } from '../../hosts/host';
import type { FolderOwner, SessionFolders } from '../../sessions/session-folders';

export interface PlaceParts {
  readonly drafts: DraftStore;
  readonly folders: SessionFolders;
}

/** What a draft's page reviews. */
export interface Place extends FolderOwner {
  readonly folder: HostFolder;
}

/** Null for a chat with no session yet, and for a project that is not confirmed. */
export function findPlace({ drafts, folders }: PlaceParts, draftId: string): Place | null {
  const { workspaceId, sessionId } = drafts.get(draftId);
  const folder = folders.of({ workspaceId, sessionId });
  return folder && { workspaceId, sessionId, folder };
}

export function getPlace(parts: PlaceParts, draftId: string): Place {
  const place = findPlace(parts, draftId);
  if (!place) throw new Refused('not_found', 'There is no folder here yet.');
  return place;
}
