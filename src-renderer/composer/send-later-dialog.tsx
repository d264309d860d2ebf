import { useState, type ReactNode } from 'react';
import { describeTime } from '#contract/describe-time';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Form, TextField } from '../ui/form';

const hourMs = 3_600_000;

interface SendLaterProps {
  readonly onSend: (notBefore: number) => void;
  readonly onClose: () => void;
}

export default function SendLaterDialog({ onSend, onClose }: SendLaterProps): ReactNode {
  const [openedAt] = useState(Date.now);
  const [value, setValue] = useState(fieldValueOf(openedAt + hourMs));
  const time = new Date(value).getTime();
  const tomorrowMorning = new Date(openedAt).setHours(24 + 8, 0, 0, 0);
  const presets = [
    ['In 15 minutes', openedAt + hourMs / 4],
    ['In 3 hours', openedAt + 3 * hourMs],
    ['Tomorrow morning', tomorrowMorning],
  ] as const;

  return (
    <Dialog title="Send later" onClose={onClose}>
      <Form onSubmit={() => onSend(time)}>
        <TextField
          label="Send at"
          hint="Holdfast has to be running then, with or without a window. Until then the message waits in the queue."
          type="datetime-local"
          required
          min={fieldValueOf(openedAt)}
          max="2999-01-01T00:00"
          value={value}
          onChange={({ currentTarget }) => setValue(currentTarget.value)}
        />
        <div className="flex flex-wrap gap-2">
          {presets.map(([label, at]) => (
            <Button key={label} look="quiet" onClick={() => setValue(fieldValueOf(at))}>
              {label}
            </Button>
          ))}
        </div>
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button look="primary" type="submit">
            {time ? `Queue for ${describeTime(time)}` : 'Queue'}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

/** A `datetime-local` field holds local time, to the minute, with no time zone. */
function fieldValueOf(time: number): string {
  const offsetMs = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offsetMs).toISOString().slice(0, 16);
}
