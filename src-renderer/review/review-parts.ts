import type { Connection } from '../base/connection';
import type { Attachments } from '../composer/attachments';
import type { Comments } from '../composer/comments';
import type { Panel } from '../navigation/panel';
import type { Toasts } from '../ui/toasts';
import type { ChangeSummaries } from './change-summaries';

/** What a review is made from. It is made when its panel opens, so the first screen loads none of it. */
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
