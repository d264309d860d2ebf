// macOS can report a folder dropped on the Dock icon before the app is ready, so such events are queued.
import { app } from 'electron';

const early: string[] = [];
let open = (location: string): unknown => early.push(location);

export function queueOpenFileEvents(): void {
  app.on('open-file', (event, location) => {
    event.preventDefault();
    open(location);
  });
}

export function onOpenFile(listener: (location: string) => void): void {
  open = listener;
  for (const location of early.splice(0)) listener(location);
}
