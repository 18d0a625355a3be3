import { BellOff, BookOpen, CircleCheck, Eye, OctagonX, Repeat, Send, Siren, type LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Moment, Timeline } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { dayAndTime } from '../../ui/format';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import type { Tone } from '../../ui/state';
import { Time } from '../../ui/time';
import { RunLink } from '../shared/links';

/** `lead` goes before a text that does not say what happened. */
const LOOKS: Record<Moment['kind'], [Tone, LucideIcon, lead?: string]> = {
  opened: ['bad', OctagonX, 'opened'],
  repeated: ['idle', Repeat, 'seen again'],
  raised: ['bad', Siren, 'raised to a page'],
  held: ['idle', BellOff],
  notice: ['idle', Send],
  acknowledged: ['warn', Eye],
  snoozed: ['idle', BellOff],
  resolved: ['good', CircleCheck],
  documented: ['idle', BookOpen],
};

function textOf({ kind, text, by }: Moment): string {
  return kind === 'snoozed' ? `${text.replace(/\d{4}-\S+Z$/, dayAndTime)} by ${by}` : text;
}

export function Moments({ route }: { route: string }): ReactElement {
  const timeline = useApi<Timeline>(`${route}/timeline`, { follows: ['incident', 'notice'] });
  return (
    <Card title="Timeline">
      <Loaded from={timeline}>
        {({ moments }) => (
          <ol className="moments">
            {moments.map((moment, index) => {
              const [tone, Icon, lead] = LOOKS[moment.kind];
              return (
                <li key={index} className={tone}>
                  <Icon aria-hidden />
                  <div>
                    <span className="clamp">
                      {lead && `${lead}: `}
                      {textOf(moment)}
                    </span>
                    <small className="faint">
                      <Time at={moment.at} exact /> {moment.run_id && <RunLink id={moment.run_id} />}
                    </small>
                  </div>
                </li>
              );
            })}
          </ol>
        )}
      </Loaded>
    </Card>
  );
}
