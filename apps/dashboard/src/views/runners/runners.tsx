import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Runners(): ReactElement {
  return <Page title="Runners">{null}</Page>;
}
