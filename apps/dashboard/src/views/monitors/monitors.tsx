import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Monitors(): ReactElement {
  return <Page title="Monitors">{null}</Page>;
}
