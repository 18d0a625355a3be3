import { X } from 'lucide-react';
import { useSyncExternalStore, type ReactElement } from 'react';
import { Prose } from './text';

const SHOWN_MS = 4000;

interface Toast {
  text: string;
  isError: boolean;
}

let current: Toast | undefined;
let listener: (() => void) | undefined;

function show(next: Toast | undefined): void {
  current = next;
  listener?.();
}

/** Says what an action did. An error stays until it is dismissed or replaced. */
export function toast(outcome: string | Error): void {
  const next = outcome instanceof Error ? { text: outcome.message, isError: true } : { text: outcome, isError: false };
  show(next);
  if (!next.isError) setTimeout(() => current === next && show(undefined), SHOWN_MS);
}

function subscribe(onChange: () => void): () => void {
  listener = onChange;
  return () => (listener = undefined);
}

export function Toasts(): ReactElement {
  const shown = useSyncExternalStore(subscribe, () => current);
  return (
    <div className="toasts" role="status" aria-live="polite">
      {shown && (
        <p className={shown.isError ? 'toast failure' : 'toast'}>
          <span>
            <Prose>{shown.text}</Prose>
          </span>
          <button className="icon-button" aria-label="Dismiss" onClick={() => show(undefined)}>
            <X aria-hidden />
          </button>
        </p>
      )}
    </div>
  );
}
