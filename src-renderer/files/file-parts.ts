import type { Connection } from '../base/connection';
import type { DraftWrites } from '../base/draft-writes';
import type { Panel } from '../navigation/panel';
import type { Toasts } from '../ui/toasts';
import type { Undoing } from '../undo/undoing';
import type { ChangeSummaries } from '../review/change-summaries';

export interface FileParts {
  readonly connection: Connection;
  readonly toasts: Toasts;
  readonly panel: Panel;
  readonly draftWrites: DraftWrites;
  readonly changeSummaries: ChangeSummaries;
  readonly undoing: Undoing;
}
