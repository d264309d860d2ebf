// Windows API calls that Node does not offer. All struct offsets are for 64-bit Windows.
import koffi from 'koffi';
import type { Environment } from '../environment/variables';

/** Zero means no handle. */
export type Handle = number;

type Call = (...args: unknown[]) => number;

const kernel = koffi.load('kernel32.dll');
const calls = {
  createJob: kernel.func('intptr CreateJobObjectW(void *, void *)') as Call,
  setJob: kernel.func('int SetInformationJobObject(intptr, int, void *, uint32)') as Call,
  queryJob: kernel.func(
    'int QueryInformationJobObject(intptr, int, void *, uint32, void *)',
  ) as Call,
  assign: kernel.func('int AssignProcessToJobObject(intptr, intptr)') as Call,
  isInJob: kernel.func('int IsProcessInJob(intptr, intptr, void *)') as Call,
  open: kernel.func('intptr OpenProcess(uint32, int, uint32)') as Call,
  close: kernel.func('int CloseHandle(intptr)') as Call,
  times: kernel.func('int GetProcessTimes(intptr, void *, void *, void *, void *)') as Call,
  read: kernel.func('int ReadProcessMemory(intptr, uint64, void *, size_t, void *)') as Call,
  snapshot: kernel.func('intptr CreateToolhelp32Snapshot(uint32, uint32)') as Call,
  first: kernel.func('int Process32FirstW(intptr, void *)') as Call,
  next: kernel.func('int Process32NextW(intptr, void *)') as Call,
  lastError: kernel.func('uint32 GetLastError()') as Call,
  query: koffi
    .load('ntdll.dll')
    .func('int NtQueryInformationProcess(intptr, int, void *, uint32, void *)') as Call,
};

const rights = {
  terminate: 0x1,
  readMemory: 0x10,
  setQuota: 0x100,
  query: 0x400,
  limitedQuery: 0x1000,
};
const jobClasses = { processIds: 3, extendedLimits: 9 };
const killOnJobClose = 0x2000;
const moreData = 234;

function failure(what: string): Error {
  return new Error(`Windows could not ${what} (error ${calls.lastError()}).`);
}

export function closeHandle(handle: Handle): void {
  calls.close(handle);
}

/** No process can leave the job, and Windows ends them all when its handle closes, as when Holdfast dies. */
export function createJob(): Handle {
  const job = calls.createJob(null, null);
  const limits = Buffer.alloc(144);
  limits.writeUInt32LE(killOnJobClose, 16);
  if (job && calls.setJob(job, jobClasses.extendedLimits, limits, limits.length)) return job;
  throw failure('make a job');
}

/** The pid cannot be reused while the returned handle is open. */
export function openProcess(pid: number): Handle {
  const { terminate, readMemory, setQuota, query, limitedQuery } = rights;
  // A process that runs as administrator allows only a limited query.
  return (
    calls.open(terminate | readMemory | setQuota | query, 0, pid) ||
    calls.open(limitedQuery, 0, pid)
  );
}

export function assignToJob(job: Handle, process: Handle): boolean {
  return calls.assign(job, process) !== 0;
}

export function pidsInJob(job: Handle, room = 256): number[] {
  const list = Buffer.alloc(8 + 8 * room);
  const isListed = calls.queryJob(job, jobClasses.processIds, list, list.length, null) !== 0;
  if (!isListed && calls.lastError() !== moreData) throw failure('list a job’s processes');
  const [assigned, listed] = [list.readUInt32LE(0), list.readUInt32LE(4)];
  if (!isListed || listed < assigned) return pidsInJob(job, room * 4);
  return Array.from({ length: listed }, (_, index) => list.readUInt32LE(8 + 8 * index));
}

export function parentsByPid(): Map<number, number> {
  const snapshot = calls.snapshot(0x2, 0);
  const entry = Buffer.alloc(568);
  entry.writeUInt32LE(entry.length);
  const parents = new Map<number, number>();
  for (let step = calls.first; step(snapshot, entry); step = calls.next) {
    parents.set(entry.readUInt32LE(8), entry.readUInt32LE(32));
  }
  closeHandle(snapshot);
  return parents;
}

export interface ProcessDetails {
  readonly parent: number;
  readonly birth: bigint;
  readonly command: string;
}

/** Returns null if the process has exited, or if its pid now belongs to a process outside `job`. */
export function detailsOf(pid: number, job?: Handle): ProcessDetails | null {
  const process = openProcess(pid);
  if (!process) return null;
  const isInJob = Buffer.alloc(4);
  if (job) calls.isInJob(process, job, isInJob);
  const read = (address: bigint, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    calls.read(process, address, bytes, length, null);
    return bytes;
  };
  const [created, unused, basics] = [Buffer.alloc(8), Buffer.alloc(8), Buffer.alloc(48)];
  calls.times(process, created, unused, unused, unused);
  calls.query(process, 0, basics, basics.length, null);
  // Follow the process environment block (PEB) to the process parameters, then to the command line.
  const parameters = read(basics.readBigUInt64LE(8) + 0x20n, 8).readBigUInt64LE();
  const line = read(parameters + 0x70n, 16);
  const command = read(line.readBigUInt64LE(8), line.readUInt16LE(0)).toString('utf16le');
  closeHandle(process);
  if (job && isInJob.readInt32LE() === 0) return null;
  return { parent: basics.readUInt32LE(40), birth: created.readBigUInt64LE(), command };
}

/** Reads the user's current variables from the registry, as a new terminal would. */
export function userEnvironment(): Environment {
  const userenv = koffi.load('userenv.dll');
  const create = userenv.func('int CreateEnvironmentBlock(void *, intptr, int)') as Call;
  const destroy = userenv.func('int DestroyEnvironmentBlock(uint64)') as Call;
  const openToken = koffi
    .load('advapi32.dll')
    .func('int OpenProcessToken(intptr, uint32, void *)') as Call;

  const [token, block] = [Buffer.alloc(8), Buffer.alloc(8)];
  const [ownProcess, queryAndDuplicate] = [-1, 0xa];
  if (!openToken(ownProcess, queryAndDuplicate, token)) throw failure('tell who the user is');
  const isMade = create(block, token.readUInt32LE(), 0) !== 0;
  closeHandle(token.readUInt32LE());
  if (!isMade) throw failure('read the user’s variables');

  const variables: Record<string, string> = {};
  let address = block.readBigUInt64LE();
  for (
    let entry;
    (entry = koffi.decode.string16(address));
    address += BigInt(2 * entry.length + 2)
  ) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
    if (name) variables[/^path$/i.test(name) ? 'PATH' : name] = value;
  }
  destroy(block.readBigUInt64LE());
  return variables;
}
