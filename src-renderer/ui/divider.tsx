import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export function Divider({
  icon: Icon,
  children,
}: {
  icon: LucideIcon;
  children: string;
}): ReactNode {
  return (
    <p className="flex items-center gap-2 py-2 text-xs text-soft after:flex-1 after:border-t after:border-line">
      <Icon className="size-3.5" /> {children}
    </p>
  );
}
