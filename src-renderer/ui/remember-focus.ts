import { focusComposer } from './composer-focus';

/** Returns a function that puts the focus back where it is now, or in the Composer if that place has gone. */
export function rememberFocus(): () => void {
  const focused = document.activeElement;
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = getSelection() ?? {};

  return () => {
    if (!(focused instanceof HTMLElement) || !focused.isConnected) return focusComposer();
    focused.focus();
    // Focusing puts an editor's caret at its start. CodeMirror 6 undoes that only if it notices within 200 ms.
    if (focused.isContentEditable && anchorNode?.isConnected && focusNode?.isConnected) {
      getSelection()?.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
    }
  };
}
