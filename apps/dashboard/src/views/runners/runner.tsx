import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function RunnerView(): ReactElement {
  return <Page title="RunnerView">{null}</Page>;
}
