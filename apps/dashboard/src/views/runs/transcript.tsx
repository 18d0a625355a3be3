import type { ReactElement } from 'react';
import type { TranscriptStep } from '#libs/contracts';
import { useList } from '../../api/queries';
import { count } from '../../ui/format';
import { Card } from '../../ui/page';
import { State } from '../../ui/state';
import { Verbatim } from '../../ui/text';

const POLL_MS = 2000;
const SPEAKERS: Record<TranscriptStep['kind'], string> = {
  system: 'Instructions',
  user: 'Task',
  assistant: 'Model',
  tool_call: 'Call',
  tool_result: 'Result',
  repair: 'Repair prompt',
  note: 'Note',
};

/** Nothing, for a run that is no skill's. */
export function TranscriptCard({ route, isOver }: { route: string; isOver: boolean }): ReactElement | null {
  const { data, more } = useList<TranscriptStep>(`${route}/transcript`, {
    follows: isOver ? [] : ['runner.completed'],
    everyMs: isOver ? undefined : POLL_MS,
  });
  if (!data?.length) return null;
  return (
    <Card title="Transcript">
      {data.map(({ attempt, step, kind, text, tool, model, input_tokens = 0, output_tokens = 0, is_error }) => (
        <details key={`${attempt}.${step}`} open={text !== '' && kind !== 'system' && kind !== 'tool_result'}>
          <summary>
            <strong>{SPEAKERS[kind]}</strong>{' '}
            <span className="faint">
              {[tool ?? model, kind === 'assistant' && count(input_tokens + output_tokens, 'token')]
                .filter(Boolean)
                .join(' · ')}
            </span>{' '}
            {is_error && <State is="error" />}
          </summary>
          <Verbatim label={`Step ${step}`} value={text} />
        </details>
      ))}
      {more && (
        <button className="button" onClick={more}>
          Show more steps
        </button>
      )}
    </Card>
  );
}
