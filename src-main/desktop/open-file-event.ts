// macOS tells of a folder that is dropped on the Dock's icon by an event, which can come before the app is ready.
import { app } from 'electron';

const early: string[] = [];
let open = (location: string): unknown => early.push(location);

export function hearOpenFile(): void {
  app.on('open-file', (event, location) => {
    event.preventDefault();
    open(location);
  });
}

export function onOpenFile(listener: (location: string) => void): void {
  open = listener;
  for (const location of early.splice(0)) listener(location);
}
