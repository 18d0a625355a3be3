import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function MonitorView(): ReactElement {
  return <Page title="MonitorView">{null}</Page>;
}
