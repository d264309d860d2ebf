import type { ReactNode } from 'react';
import { Button } from './button';
import { Dialog } from './dialog';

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
      <div className="flex justify-end gap-2">
        <Button onClick={props.onClose}>Cancel</Button>
        <Button look="danger" onClick={confirm}>
          {props.action}
        </Button>
      </div>
    </Dialog>
  );
}
