import type { ReactElement } from 'react';
import { useParams } from 'wouter';
import type { KeptTarget, ReviewCounts } from '#libs/contracts';
import { useApi } from '../../api/queries';
import { useFilter } from '../../ui/filter';
import { number } from '../../ui/format';
import { Page } from '../../ui/page';
import { Tabs } from '../../ui/tabs';
import { OUTPUT_EVENTS } from './events';
import { Items } from './items';
import { OutputDialog } from './output';
import { Waiting } from './waiting';

const LISTS: { tab: string; name: string; target: KeptTarget }[] = [
  { tab: 'insights', name: 'Insights', target: 'insight' },
  { tab: 'work-items', name: 'Work items', target: 'work_item' },
  { tab: 'content-plan', name: 'Content plan', target: 'content_opportunity' },
  { tab: 'drafts', name: 'Drafts', target: 'content_asset' },
];

export default function Review(): ReactElement {
  const { tab } = useParams<{ tab?: string }>();
  const [opened, setOpened] = useFilter('output');
  const counts = useApi<ReviewCounts>('/outputs/counts', { follows: OUTPUT_EVENTS }).data;
  const waiting = counts ? counts.held + counts.failed + counts.uncertain : 0;
  const list = LISTS.find((one) => one.tab === tab);
  const tabs = {
    '/review': waiting > 0 ? `Waiting (${number(waiting)})` : 'Waiting',
    ...Object.fromEntries(LISTS.map(({ tab, name }) => [`/review/${tab}`, name])),
  };
  return (
    <Page title="Review">
      <Tabs label="Lists of outputs" tabs={tabs} />
      {list ? (
        <Items name={list.name} target={list.target} />
      ) : (
        <>
          {Boolean(counts?.uncertain) && <Waiting status="uncertain" />}
          {Boolean(counts?.failed) && <Waiting status="failed" />}
          <Waiting status="held" />
        </>
      )}
      {opened && <OutputDialog id={opened} onClose={() => setOpened('')} />}
    </Page>
  );
}
