import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function MonitorForm(): ReactElement {
  return <Page title="MonitorForm">{null}</Page>;
}
