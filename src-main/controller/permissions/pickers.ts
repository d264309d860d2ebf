import { choiceIn, mainOptions, type PermissionMode, type Profile } from '#contract/profile';
import type { Database } from '../../database/database';
import type { Catalog } from '../../sessions/catalog';
import type { SessionChoices } from '../../sessions/session-choices';
import type { Controllers } from '../controllers';

interface PickerParts {
  readonly database: Database;
  readonly catalog: Catalog;
  readonly choices: SessionChoices;
  readonly controllers: Controllers;
}

/** Puts what the user picks for a session into force. */
export class Pickers {
  constructor(private readonly parts: PickerParts) {}

  setPermissionMode(sessionId: string, mode: PermissionMode): void {
    const { database, catalog, controllers } = this.parts;
    const { id } = catalog.get(sessionId);
    database.transaction('synced', () => catalog.setPermissionMode(id, mode));
    controllers.find(id)?.turn?.followPermissions();
  }

  /**
   * A change to the profile of a session's draft is a pick too. Scripts pick that way, and so does a
   * window that has not yet heard that its draft has become a session's.
   */
  followDraft(sessionId: string, before: Profile, now: Profile): void {
    if (now.permissionMode && now.permissionMode !== before.permissionMode) {
      this.setPermissionMode(sessionId, now.permissionMode);
    }
    for (const key of [...mainOptions, ...Object.keys(now.options ?? {})]) {
      const value = choiceIn(now, key);
      if (value !== choiceIn(before, key)) this.parts.choices.chooseAnew(sessionId, key, value);
    }
  }
}
