import type { ReactNode } from 'react';
import { Dialog, DialogButtons } from './dialog';

interface ConfirmDialogProps {
  readonly title: string;
  readonly action: string;
  readonly children: ReactNode;
  readonly onConfirm: () => void;
  readonly onClose: () => void;
}

export default function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  const confirm = (): void => {
    props.onClose();
    props.onConfirm();
  };
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <p className="wrap-anywhere text-soft">{props.children}</p>
      <DialogButtons look="danger" type="button" onClick={confirm} onCancel={props.onClose}>
        {props.action}
      </DialogButtons>
    </Dialog>
  );
}
