// For a program that Midwatch runs. Started by anything else, it reports nothing and has no context.
import { appendFileSync, readFileSync } from 'node:fs';
import type { FailureClass, Target, Trigger } from '#libs/contracts';

/** One line of `$MIDWATCH_REPORT`. It may have several of the keys. */
export interface ReportLine {
  heartbeat?: string;
  /** Adds to the run's count. */
  produced?: number;
  summary?: string;
  usage?: { model?: string; input_tokens?: number; output_tokens?: number; usd?: number };
  output?: { target: Target; title: string; body?: string; key?: string };
  dead_letter?: { item: unknown; reason: string };
  /** Fails the attempt, whatever its exit code. */
  error?: { class: FailureClass; symptom: string; status?: number; credential?: string };
}

export interface JobContext<Input = unknown> {
  trigger: { type: Trigger; slot: string | null } & Record<string, unknown>;
  input: Input | null;
  /** The run before this one in a chain. */
  parent: Record<string, unknown> | null;
}

/** Returns once the line is written, so it counts even if the program dies next. */
export function report(line: ReportLine): void {
  const file = process.env.MIDWATCH_REPORT;
  if (file) appendFileSync(file, `${JSON.stringify(line)}\n`);
}

export function context<Input = unknown>(): JobContext<Input> | null {
  const file = process.env.MIDWATCH_CONTEXT;
  return file ? (JSON.parse(readFileSync(file, 'utf8')) as JobContext<Input>) : null;
}
