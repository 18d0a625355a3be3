import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { loadEmbedded } from '#libs/embedded';
import { eventually } from '#libs/testing';
import { Supervisor } from './supervisor';

const LIVES = 'echo ready; exec sleep 600';
const FAILS = 'exit 3';

/** Supervises one process, whose nth start runs the nth script. */
async function supervise(...scripts: string[]) {
  const { Child, isRunning, tethered } = await loadEmbedded();
  const stopping = new AbortController();
  const pids = [];
  const said = [];
  const supervisor = new Supervisor(stopping.signal, {
    say: (line) => said.push(line),
    launched: (_, pid) => pids.push(pid),
  });
  const launch = () => {
    const [program, ...args] = tethered(['/bin/sh', '-c', scripts[pids.length]]);
    const child = new Child(spawn(program, args));
    const failed = child.ended.then((how) => Promise.reject(new Error(`job did not start (${how}).`)));
    return { child, ready: Promise.race([once(child.process.stdout, 'data'), failed]) };
  };
  const stop = (graceMs = 60_000) => {
    stopping.abort();
    return supervisor.end('job', 'SIGTERM', graceMs);
  };
  return { start: () => supervisor.start('job', launch), stop, pids, said, running: () => pids.filter(isRunning) };
}

it('restarts a process that dies, through starts that fail', async () => {
  const job = await supervise(LIVES, FAILS, LIVES);
  await job.start();
  process.kill(job.pids[0], 'SIGKILL');
  await eventually(() => expect(job.running()).toEqual([job.pids[2] ?? 0]));
  await job.stop();
  expect(job.said).toEqual(['job ended (SIGKILL). Restarting it.', 'job did not start (exit code 3). Restarting it.']);
  expect(job.running()).toEqual([]);
});

it('reports a first start that fails, and does not retry it', async () => {
  const job = await supervise(FAILS);
  await expect(job.start()).rejects.toThrow('exit code 3');
  expect(job.said).toEqual([]);
});

it('kills a process that ignores the request to stop', async () => {
  const job = await supervise(`trap '' TERM; ${LIVES}`);
  await job.start();
  await job.stop(50);
  expect(job.running()).toEqual([]);
});

it('starts nothing once it is stopping', async () => {
  const job = await supervise(LIVES);
  await job.stop();
  await expect(job.start()).rejects.toThrow('aborted');
  expect(job.pids).toEqual([]);
});
