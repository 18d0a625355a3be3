import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function RunView(): ReactElement {
  return <Page title="RunView">{null}</Page>;
}
