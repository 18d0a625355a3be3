import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function IncidentView(): ReactElement {
  return <Page title="IncidentView">{null}</Page>;
}
