export type MenuEntry =
  | { readonly note: string }
  | 'separator'
  | {
      readonly label: string;
      readonly hint?: string | null;
      /** Set for one of several choices. */
      readonly isChosen?: boolean;
      /** Set for a switch. The menu stays open when it is flipped. */
      readonly isOn?: boolean;
      readonly run: () => void;
    };

export interface MenuRequest {
  readonly label: string;
  readonly at: DOMRect;
  readonly opener: HTMLElement;
}
