import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function Incidents(): ReactElement {
  return <Page title="Incidents">{null}</Page>;
}
