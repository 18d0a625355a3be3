import type { MonitorState } from '../monitors';
import type { Runner } from './runners';

export interface MonitorSummary {
  name: string;
  title: string | null;
  state: MonitorState;
  paused: boolean;
  production: boolean;
  revision: number;
  file: string | null;
}

export interface Status {
  url: string;
  version: string;
  runners: Runner[];
  monitors: MonitorSummary[];
  open_incidents: number;
  warnings: string[];
}

export interface Finding {
  check: string;
  level: 'ok' | 'warning' | 'error';
  detail: string;
  fix?: string;
}

export type Findings = Finding[];

export interface Health {
  status: 'ok' | 'failing';
  services: string[];
  /** `ok`, or what is wrong. */
  checks: Record<string, string>;
}
