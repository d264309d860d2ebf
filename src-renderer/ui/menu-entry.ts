export type MenuEntry =
  | { readonly note: string }
  | 'separator'
  | {
      readonly label: string;
      readonly hint?: string | null;
      /** Set for a radio item. */
      readonly isChosen?: boolean;
      /** Set for a checkbox item. Toggling it leaves the menu open. */
      readonly isOn?: boolean;
      readonly run: () => void;
    };

export interface MenuRequest {
  readonly label: string;
  readonly at: DOMRect;
  /** The element that gets the focus when the menu closes. */
  readonly returnTo: HTMLElement;
  readonly isByKey: boolean;
}
