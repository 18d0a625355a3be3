import type { ReactElement } from 'react';
import { useHistoryState } from 'wouter/use-browser-location';
import type { Applied } from '#libs/contracts';
import { Callout } from '../../ui/callout';

/** What the save that led here warned of. The form leaves it in the history entry. */
export function SavedWarnings(): ReactElement[] {
  const warnings = useHistoryState<Pick<Applied, 'warnings'> | null>()?.warnings ?? [];
  return warnings.map((warning) => (
    <Callout key={warning} tone="warn">
      {warning}
    </Callout>
  ));
}
