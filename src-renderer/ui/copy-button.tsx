import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { IconButton } from './button';

const confirmationMs = 1500;

export function CopyButton(props: { text: string; label: string; className?: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(props.text);
    setCopied(true);
    setTimeout(() => setCopied(false), confirmationMs);
  };
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={props.label}
      className={props.className}
      onClick={() => void copy()}
    />
  );
}
