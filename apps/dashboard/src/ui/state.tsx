import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CirclePlay,
  Clock,
  Eye,
  OctagonX,
  Snowflake,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactElement } from 'react';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'idle';

/** Every state in the API, by its look. No two tones share a shape. */
const LOOKS: [states: string, Tone, LucideIcon][] = [
  ['succeeded healthy passing passed active applied done resolved accepted drained enrolled ok', 'good', CircleCheck],
  ['failed failing timed_out lost open killed error', 'bad', OctagonX],
  ['frozen', 'bad', Snowflake],
  ['degraded parked uncertain warning silent', 'warn', TriangleAlert],
  ['refused', 'warn', Ban],
  ['acknowledged held', 'warn', Eye],
  ['running processing draining in_progress', 'busy', CirclePlay],
  ['queued pending waiting', 'idle', Clock],
  ['paused', 'idle', CirclePause],
  ['skipped cancelled rejected discarded revoked dismissed', 'idle', CircleMinus],
];
const LOOK_OF = new Map(
  LOOKS.flatMap(([states, tone, Icon]) => states.split(' ').map((state) => [state, { tone, Icon }])),
);

export function lookOf(state: string): { tone: Tone; Icon: LucideIcon } {
  return LOOK_OF.get(state) ?? { tone: 'idle', Icon: CircleDashed };
}

export function words(name: string): string {
  return name.replaceAll('_', ' ');
}

/** A state as a shape, a colour and a word. `children` replaces the word. */
export function State({ is, children }: { is: string; children?: string }): ReactElement {
  const { tone, Icon } = lookOf(is);
  return (
    <span className={`state ${tone}`}>
      <Icon aria-hidden /> {children ?? words(is)}
    </span>
  );
}
