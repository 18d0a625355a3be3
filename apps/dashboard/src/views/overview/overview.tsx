import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Overview(): ReactElement {
  return <Page title="Overview">{null}</Page>;
}
