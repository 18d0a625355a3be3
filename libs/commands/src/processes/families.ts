import { PidCounter } from './pid-counter';
import { HAS_PROC, openFile, readStat, readTable, type ProcessEntry, type ProcessTable } from './table';

/** Each command inherits this descriptor. It is above those that scripts use, and those that Node closes. */
export const MARKER_DESCRIPTOR = 63;

/** An attempt's first process, and what its descendants are known by. */
export interface Family {
  root: number;
  /** Until then, nothing else can have the root's pid. */
  reaped: boolean;
  start: number;
  lap: number;
  report: string;
  pipe: string;
  /** The start of each member seen so far, by pid. It is still one after its parent dies. */
  seen: Map<number, number>;
}

/** Finds the descendants of each attempt. */
export class Families {
  private readonly counter = new PidCounter();
  /** Oldest first. */
  private readonly active = new Set<Family>();
  private asking = new Map<Family, (members: ProcessEntry[]) => void>();

  constructor(private readonly mark: string) {}

  /** Call it straight after the spawn, before the root can be reaped. */
  add(root: number, report: string, pipe: string): Family {
    const lap = this.counter.read(root);
    const family = { root, reaped: false, start: readStat(root)?.start ?? 0, lap, report, pipe, seen: new Map() };
    this.active.add(family);
    return family;
  }

  remove(family: Family): void {
    this.active.delete(family);
  }

  tick(): void {
    if (HAS_PROC) this.counter.read();
  }

  /** Its living processes. All who ask in one turn of the event loop share one reading of the table. */
  members(family: Family): Promise<ProcessEntry[]> {
    if (this.asking.size === 0) setImmediate(() => this.answer());
    return new Promise((resolve) => this.asking.set(family, resolve));
  }

  private answer(): void {
    const asking = this.asking;
    this.asking = new Map();
    const active = [...this.active];
    const oldest = active.find((family) => asking.has(family));
    const otherRoots = new Set(active.filter((other) => !other.reaped && !asking.has(other)).map(({ root }) => root));
    const candidates = ({ root, lap }: Family): number[] =>
      this.counter.since(root, lap).filter((pid) => !otherRoots.has(pid));
    const table: ProcessTable = oldest
      ? readTable(() => candidates(oldest), oldest.start)
      : new Map<number, ProcessEntry>();
    // The helper and its own tools carry the mark too.
    for (const entry of table.values()) if (entry.session === process.pid) table.delete(entry.pid);

    const owners = this.traceOwners(table);
    for (const [family, resolve] of asking) {
      const members = [...table.values()].filter(
        (entry) => (owners.get(entry.pid) ?? this.onlyPossibleOwner(entry)) === family,
      );
      for (const { pid, start } of members) family.seen.set(pid, start);
      // At once, so that an untraced process falls to the last of those that end together.
      if (members.length === 0 && family.reaped) this.remove(family);
      resolve(members);
    }
  }

  private traceOwners(table: ProcessTable): Map<number, Family | undefined> {
    const owners = new Map<number, Family | undefined>();
    const trace = (entry: ProcessEntry | undefined): Family | undefined => {
      if (!entry || owners.has(entry.pid)) return entry && owners.get(entry.pid);
      // The table is not read in one instant, so its parents might form a loop.
      owners.set(entry.pid, undefined);
      const owner = this.byBirth(entry, table) ?? trace(table.get(entry.parent)) ?? this.byInheritance(entry);
      owners.set(entry.pid, owner);
      return owner;
    };
    table.forEach(trace);
    return owners;
  }

  private byBirth({ pid, start, session }: ProcessEntry, table: ProcessTable): Family | undefined {
    // If a reaped root's pid is in use again, the session of that number is someone else's.
    return [...this.active].find(
      ({ root, reaped, seen }) => seen.get(pid) === start || (session === root && !(reaped && table.has(root))),
    );
  }

  private byInheritance({ pid, report, mark }: ProcessEntry): Family | undefined {
    // A stranger can be handed a descriptor, as a shared ssh connection is, so these count only with the mark.
    const files = mark === this.mark ? [MARKER_DESCRIPTOR, 1, 2].map((descriptor) => openFile(pid, descriptor)) : [];
    const active = [...this.active];
    return (
      active.find((family) => family.report === report) ??
      active.find((family) => files.includes(family.report) || files.includes(family.pipe))
    );
  }

  /** For a descendant of the helper that shed every other trace: any attempt that started before it may own it. */
  private onlyPossibleOwner({ pid, start, mark }: ProcessEntry): Family | undefined {
    if (mark !== this.mark) return undefined;
    const possible = [...this.active].filter(
      (family) => family.start < start || (family.start === start && family.root <= pid),
    );
    return possible.length === 1 ? possible[0] : undefined;
  }
}
