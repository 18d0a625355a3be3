import type { FrozenProbe, MonitorDefinition, MonitorState, SlotVerdict } from '../monitors';
import type { ProbeAttempt } from '../probes';
import type { Page, PageQuery } from './pages';

export interface Monitor {
  name: string;
  title: string | null;
  state: MonitorState;
  /** Why it has that state, and since when. */
  reason: string;
  since: string;
  paused: boolean;
  revision: number;
  file: string | null;
  definition: MonitorDefinition;
  probes: FrozenProbe[];
  first_slot_at: string;
}

export type MonitorPage = Page<Monitor>;

export interface MonitorsQuery extends PageQuery {
  state?: MonitorState;
  /**
   * Text that the name or the title contains, in any letter case.
   * @maxLength 200
   * @pattern ^[^\u0000]*$
   */
  search?: string;
}

export interface MonitorCheck {
  /** Every probe answered, and passed. */
  passed: boolean;
  attempts: ProbeAttempt[];
  /** The probes that gave no answer in time. */
  silent: string[];
}

export interface SlotsQuery {
  /**
   * @asType integer
   * @minimum 1
   * @maximum 200
   * @default 30
   */
  limit?: number;
}

export interface ProbeCell {
  probe: string;
  network: string;
  /** `pending` until its chain of attempts is whole. In a closed slot, that is silence. */
  outcome: 'passed' | 'failed' | 'pending';
  /** Of its last attempt, when it failed and has a canary. */
  canary_passed: boolean | null;
  attempts: ProbeAttempt[];
}

export interface GridSlot {
  slot: number;
  at: string;
  verdict: SlotVerdict;
  closed: boolean;
  probes: ProbeCell[];
}

/** The latest slots of a monitor's current revision, newest first. */
export interface SlotGrid {
  revision: number;
  networks: string[];
  slots: GridSlot[];
}
