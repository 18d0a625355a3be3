import { useState, type ReactElement, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Role } from '#libs/contracts';
import { useChange } from '../api/change';
import { useCan } from '../api/session';
import { Dialog } from './dialog';
import { toast } from './toasts';

interface Look {
  /** The least role that may do it. For anyone else it is not there. */
  needs: Role;
  kind?: 'primary' | 'danger';
  small?: boolean;
  /** Its name in full, where each row has such a button: "Pause ledger-sync". */
  label?: string;
  children: ReactNode;
}

function classOf({ kind, small }: Pick<Look, 'kind' | 'small'>): string {
  return ['button', kind, small && 'small'].filter(Boolean).join(' ');
}

interface ActionProps<Reply> extends Look {
  does: () => Promise<Reply>;
  /** What to say once it is done. */
  done?: string;
  then?: (reply: Reply) => void;
  /** For what cannot be undone: the question, and what will follow. */
  confirm?: { title: string; text: string };
  pressed?: boolean;
  disabled?: boolean;
}

/** A button that changes something through the API. */
export function Action<Reply>(props: ActionProps<Reply>): ReactElement | null {
  const { needs, label, children, does, done, then, confirm, pressed, disabled } = props;
  const [isAsking, setAsking] = useState(false);
  const change = useChange(does);
  if (!useCan(needs)) return null;

  // The change may well remove this button, so what follows does not depend on its being there.
  const act = async (): Promise<void> => {
    setAsking(false);
    const reply = await change.mutateAsync();
    if (done) toast(done);
    then?.(reply);
  };
  const start = (): void => void (change.isPending || act().catch(toast));
  return (
    <>
      <button
        type="button"
        className={classOf(props)}
        aria-label={label}
        aria-pressed={pressed}
        aria-busy={change.isPending}
        disabled={disabled}
        onClick={confirm ? () => setAsking(true) : start}
      >
        {children}
      </button>
      {isAsking && confirm && (
        <Dialog title={confirm.title} onClose={() => setAsking(false)}>
          <p>{confirm.text}</p>
          <div className="row">
            <button type="button" className={classOf({ kind: props.kind ?? 'primary' })} onClick={start}>
              {children}
            </button>
            <button type="button" className="button" onClick={() => setAsking(false)}>
              Go back
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** A button that opens a dialog. `form` makes its content. */
export function DialogButton(
  props: Look & { title: string; form: (close: () => void) => ReactNode },
): ReactElement | null {
  const [isOpen, setOpen] = useState(false);
  if (!useCan(props.needs)) return null;
  const close = (): void => setOpen(false);
  return (
    <>
      <button type="button" className={classOf(props)} aria-label={props.label} onClick={() => setOpen(true)}>
        {props.children}
      </button>
      {isOpen && (
        <Dialog title={props.title} onClose={close}>
          {props.form(close)}
        </Dialog>
      )}
    </>
  );
}

/** A button that leads to another view. */
export function LinkButton(props: Look & { to: string }): ReactElement | null {
  if (!useCan(props.needs)) return null;
  return (
    <Link to={props.to} className={classOf(props)} aria-label={props.label}>
      {props.children}
    </Link>
  );
}
