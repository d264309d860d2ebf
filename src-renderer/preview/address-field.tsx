import { useEffect, useRef, useState, type ReactNode, type SyntheticEvent } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Panel } from '../navigation/panel';
import { Preview } from './preview';

export function AddressField({ address }: { address: string | null }): ReactNode {
  const preview = useStoreOf(Preview);
  const panel = useStoreOf(Panel);
  const field = useRef<HTMLInputElement>(null);
  // Take the focus, or an address typed after the shortcut would go to the Composer, and Enter
  // would send it.
  useEffect(() => void (panel.takeAddressRequest() && field.current?.focus()), [panel]);
  // Null while the field follows the page, so that a navigation never replaces what is being typed.
  const [typed, setTyped] = useState<string | null>(null);
  const shown = typed ?? address?.replace(/^http:\/\//, '') ?? '';

  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    const wanted = typed ?? address;
    if (wanted) void preview.goTo(wanted).then((isAccepted) => isAccepted && setTyped(null));
  };
  return (
    <form className="mx-1 min-w-0 flex-1" onSubmit={submit}>
      <input
        ref={field}
        aria-label="Address"
        placeholder="localhost:3000"
        spellCheck={false}
        className="field truncate text-xs"
        value={shown}
        onChange={({ target }) => setTyped(target.value)}
        onFocus={({ target }) => target.select()}
        onKeyDown={({ key }) => key === 'Escape' && setTyped(null)}
      />
    </form>
  );
}
