import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Settings(): ReactElement {
  return <Page title="Settings">{null}</Page>;
}
