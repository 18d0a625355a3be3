import type { ReactElement } from 'react';
import { Page } from '../../ui/page';

export default function RunnerForm(): ReactElement {
  return <Page title="RunnerForm">{null}</Page>;
}
