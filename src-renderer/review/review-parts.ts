import type { Connection } from '../base/connection';
import type { Attachments } from '../composer/attachments';
import type { Comments } from '../composer/comments';
import type { Panel } from '../navigation/panel';
import type { Toasts } from '../ui/toasts';
import type { ChangeSummaries } from './change-summaries';

/** The stores that a `Review` needs. The panel creates the review, so start-up does not load its code. */
export class ReviewParts {
  constructor(
    readonly connection: Connection,
    readonly toasts: Toasts,
    readonly attachments: Attachments,
    readonly comments: Comments,
    readonly panel: Panel,
    readonly changeSummaries: ChangeSummaries,
  ) {}
}
