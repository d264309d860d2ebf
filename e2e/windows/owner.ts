// Stands for Holdfast: it starts a tool through the real host, and waits to be killed.
import { LocalHost } from '../../src-main/hosts/local-host';
import { scopeOn } from '../../testing/scope';
import { node } from './programs';

const [cwd, code] = process.argv.slice(2);
await scopeOn(new LocalHost(cwd, async () => process.env), cwd).spawn(node(code), 'tool');
