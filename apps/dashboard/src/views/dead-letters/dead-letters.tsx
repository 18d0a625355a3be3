import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function DeadLetters(): ReactElement {
  return <Page title="DeadLetters">{null}</Page>;
}
