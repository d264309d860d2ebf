import type { ReactNode } from 'react';

export function AfterTurnSwitch({
  isOn,
  onChange,
}: {
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}): ReactNode {
  return (
    <label className="flex items-start gap-2.5">
      <input type="checkbox" className="mt-0.75" checked={isOn} onChange={() => onChange(!isOn)} />
      <span>
        <span className="block font-medium">Run it after each turn that changes files</span>
        <span className="text-xs text-soft">
          The check then runs code that the agent may have written, without asking you.
        </span>
      </span>
    </label>
  );
}
