// The terminals' process. It holds every pseudo-terminal and its screen, and talks to pages directly, so a
// flood of output cannot delay a saved key or a Stop in the main process. It starts with the first terminal,
// and the main process decides what runs in it.
import { HostedTerminal } from './hosted-terminal';
import type { Order, PortEvent, Report } from './messages';
import { initialLook } from './screen';

/** Returns the handler for the main process's messages. */
export function serveTerminals(report: (report: Report) => void): (event: PortEvent) => void {
  const terminals = new Map<string, HostedTerminal>();
  const look = { ...initialLook };

  return ({ data, ports: [port] }) => {
    const order = data as Order;
    const terminal = terminals.get(order.id);
    switch (order.type) {
      case 'create':
        return void terminals.set(order.id, new HostedTerminal(order.id, order.text, look, report));
      case 'attach':
        return port && (terminal ? terminal.attach(port) : port.close());
      case 'spawn':
        return terminal?.spawn(order);
      case 'interrupt':
        return terminal?.type('\x03');
      case 'hang-up':
        return terminal?.hangUp();
      case 'dispose':
        terminals.delete(order.id);
        return terminal?.dispose();
    }
  };
}
