import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Events(): ReactElement {
  return <Page title="Events">{null}</Page>;
}
