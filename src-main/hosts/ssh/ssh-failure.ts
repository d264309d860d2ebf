import { HostUnreachableError } from '../host';
import { formatAuthority, type SshAddress } from './ssh-address';

export function connectionFailure(address: SshAddress, diagnostics: string): HostUnreachableError {
  const said = diagnostics.trim().split(/\r?\n/).at(-1);
  const explanation = explain(address, diagnostics);
  return new HostUnreachableError(said ? `${explanation}\nssh said: ${said}` : explanation);
}

export function connectionLost(address: SshAddress): HostUnreachableError {
  return new HostUnreachableError(
    `The connection to ${formatAuthority(address)} was lost. Check the network, then try again.`,
  );
}

export function missingSsh(cause: unknown): HostUnreachableError {
  return new HostUnreachableError(
    'The command “ssh” was not found on this machine. Install the OpenSSH client, then try again.',
    { cause },
  );
}

function explain(address: SshAddress, diagnostics: string): string {
  const { user, host, port } = address;
  const name = formatAuthority({ ...address, user: null });
  const login = `“ssh ${port ? `-p ${port} ` : ''}${user ? `${user}@` : ''}${host}”`;

  if (/IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(diagnostics)) {
    return (
      `The host key of ${name} has changed or was revoked, so Holdfast did not connect. ` +
      'Someone may be intercepting the connection. Ask the host’s owner for the new ' +
      `fingerprint, then run ${login} in a terminal to see how to replace the old key.`
    );
  }
  if (diagnostics.includes('Host key verification failed')) {
    return (
      `The host key of ${name} is not known, so Holdfast did not connect. ` +
      `Run ${login} in a terminal, check the fingerprint and accept it, then try again.`
    );
  }
  if (/Permission denied \(|Too many authentication failures/.test(diagnostics)) {
    return (
      `${name} refused the login. Holdfast cannot ask for a password or a passphrase: ` +
      `check the user name, add your key with “ssh-add”, and make sure that ${login} asks nothing.`
    );
  }
  if (diagnostics.includes('Could not resolve hostname')) {
    return `The host name ${host} was not found. Check its spelling, and your network or VPN.`;
  }
  if (/connect to host|timed out|Connection (closed|reset)/.test(diagnostics)) {
    return `${name} could not be reached. Check your network, the port, and that the host runs SSH.`;
  }
  return `Could not start a shell on ${name}. Check that ${login} works in a terminal.`;
}
