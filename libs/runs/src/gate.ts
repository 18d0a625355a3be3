import {
  NO_IDS,
  Refusal,
  type Fact,
  type KillSource,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { readRunner, runnerStream } from './runner';
import type { Switch } from './switches';

/** What keeps a runner's runs from starting. Every start reads it, so it is apart from the runner's busy stream. */
interface Gate {
  /** Why each of the two kill switches is on. */
  killed: Record<KillSource, string | null>;
  /** The symptom that froze it. */
  frozen: string | null;
}

const OPEN: Gate = { killed: { command: null, flag: null }, frozen: null };
const TYPES = new Set([
  'runner.killed',
  'runner.kill_lifted',
  'runner.revived',
  'runner.frozen',
  'runner.unfrozen',
  'runner.removed',
]);

function evolve(gate: Gate, event: Fact): Gate {
  switch (event.type) {
    case 'runner.killed':
      return { ...gate, killed: { ...gate.killed, [event.data.source]: event.data.reason } };
    case 'runner.kill_lifted':
      return { ...gate, killed: { ...gate.killed, [event.data.source]: null } };
    case 'runner.revived':
      return { ...gate, killed: OPEN.killed };
    case 'runner.frozen':
      return { ...gate, frozen: event.data.symptom };
    case 'runner.unfrozen':
      return { ...gate, frozen: null };
    default:
      return OPEN;
  }
}

export const gateStream: StreamKind<Gate> = {
  name: 'gate',
  initial: OPEN,
  idsOf: (event) => (TYPES.has(event.type) ? [event.subject] : NO_IDS),
  evolve,
};

export function whyKilled({ killed }: Gate): string | null {
  return killed.command ?? killed.flag;
}

function isShut(gate: Gate): boolean {
  return whyKilled(gate) !== null || gate.frozen !== null;
}

/** Whether it is killed, frozen, paused or removed, so that nothing is expected of it. */
export function isStopped(read: Read, runner: string): boolean {
  return read(runnerStream, runner).status !== 'active' || isShut(read(gateStream, runner));
}

export function killRunner(read: Read, { runner, by, reason }: Switch & { reason?: string }): NewEvent[] {
  readRunner(read, runner);
  if (read(gateStream, runner).killed.command !== null) return [];
  const why = `killed by ${by}${reason ? `: ${reason}` : ''}`;
  return [{ type: 'runner.killed', subject: runner, data: { runner, by, source: 'command', reason: why } }];
}

export function reviveRunner(read: Read, { runner, by }: Switch): NewEvent[] {
  readRunner(read, runner);
  const gate = read(gateStream, runner);
  if (gate.killed.command !== null) return [lift(gate, runner, 'command', by)];
  if (gate.killed.flag === null) return [];
  throw new Refusal(
    'conflict',
    `${runner} is held by its kill_switch flag. Remove the flag, and it revives by itself.`,
  );
}

/** Records what a runner's flag was seen to be, if that is news. */
export function observeFlag(read: Read, { runner, tripped }: { runner: string; tripped: boolean }): NewEvent[] {
  const gate = read(gateStream, runner);
  if (tripped === (gate.killed.flag !== null)) return [];
  if (!tripped) return [lift(gate, runner, 'flag', 'kill_switch')];
  return [
    {
      type: 'runner.killed',
      subject: runner,
      data: { runner, by: 'kill_switch', source: 'flag', reason: FLAG_IS_SET },
    },
  ];
}

export const FLAG_IS_SET = 'the kill_switch flag is set';

function lift({ killed }: Gate, runner: string, source: KillSource, by: string): NewEvent {
  if (killed.command !== null && killed.flag !== null)
    return { type: 'runner.kill_lifted', subject: runner, data: { runner, by, source } };
  return { type: 'runner.revived', subject: runner, data: { runner, by } };
}

export function freezeRunner(read: Read, command: { runner: string; symptom: string; run_id?: string }): NewEvent[] {
  const { runner, symptom, run_id = null } = command;
  if (read(gateStream, runner).frozen !== null || read(runnerStream, runner).status === 'absent') return [];
  return [{ type: 'runner.frozen', subject: runner, data: { runner, symptom, run_id } }];
}

export function unfreezeRunner(read: Read, command: Switch): NewEvent[] {
  readRunner(read, command.runner);
  if (read(gateStream, command.runner).frozen === null) return [];
  return [{ type: 'runner.unfrozen', subject: command.runner, data: command }];
}
