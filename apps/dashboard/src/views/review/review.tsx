import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Review(): ReactElement {
  return <Page title="Review">{null}</Page>;
}
