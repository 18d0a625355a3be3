// Runners and monitors share one set of names, and are alike to whoever routes a notice.
import type { MonitorDefinition, Read, RunnerDefinition } from '#libs/contracts';
import { monitorFileStream, type MonitorFile } from '#libs/monitors';
import { runbookStream } from '#libs/runs';

export type Subject = RunnerDefinition | MonitorDefinition;

export function readMonitor(read: Read, name: string): MonitorFile | undefined {
  const monitor = read(monitorFileStream, name);
  return monitor && !monitor.removed ? monitor : undefined;
}

/** One that was removed still says where its last notices go. Undefined is the installation. */
export function readSubject(read: Read, name: string): Subject | undefined {
  const runbook = read(runbookStream, name);
  if (runbook && !runbook.removed) return runbook.definition;
  const monitor = read(monitorFileStream, name);
  return monitor && !(monitor.removed && runbook) ? monitor.definition : runbook?.definition;
}
