import type { ComponentType, ReactElement } from 'react';
import { useParams } from 'wouter';
import { useCan } from '../../api/session';
import { Empty } from '../../ui/empty';
import { Page } from '../../ui/page';
import { Tabs } from '../../ui/tabs';
import { Archive } from './archive';
import { Channels } from './channels';
import { Outbox } from './outbox';
import { Probers } from './probers';
import { Secrets } from './secrets';
import { Tokens } from './tokens';

const PARTS: { tab?: string; name: string; Part: ComponentType; adminOnly?: true }[] = [
  { name: 'Probers', Part: Probers },
  { tab: 'channels', name: 'Channels', Part: Channels },
  { tab: 'outbox', name: 'Outbox', Part: Outbox },
  { tab: 'secrets', name: 'Secrets', Part: Secrets, adminOnly: true },
  { tab: 'tokens', name: 'Tokens', Part: Tokens, adminOnly: true },
  { tab: 'archive', name: 'Archive', Part: Archive, adminOnly: true },
];

export default function Settings(): ReactElement {
  const { tab } = useParams<{ tab?: string }>();
  const isAdmin = useCan('admin');
  const parts = PARTS.filter(({ adminOnly }) => isAdmin || !adminOnly);
  const Part = parts.find((part) => part.tab === tab)?.Part;
  const exists = PARTS.some((part) => part.tab === tab);
  return (
    <Page title="Settings">
      <Tabs
        label="Parts of the settings"
        tabs={Object.fromEntries(parts.map(({ tab, name }) => [tab ? `/settings/${tab}` : '/settings', name]))}
      />
      {Part ? <Part /> : <Empty title={exists ? 'Only an admin can see this.' : 'There is nothing at this address.'} />}
    </Page>
  );
}
