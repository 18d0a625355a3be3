import type { ReactElement, ReactNode } from 'react';
import { useChange } from '../api/change';
import { Callout } from './callout';
import { toast } from './toasts';

interface Props<Reply> {
  /** The words on its button. */
  submit: string;
  does: () => Promise<Reply>;
  /** What to say once it is done. */
  done?: string;
  then?: (reply: Reply) => void;
  children: ReactNode;
}

/** A few fields and one write. A refusal shows under them, and what was typed stays. */
export function SmallForm<Reply>({ submit, does, done, then, children }: Props<Reply>): ReactElement {
  const { mutate, error, isPending } = useChange(does);
  const onSuccess = (reply: Reply): void => {
    if (done) toast(done);
    then?.(reply);
  };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(undefined, { onSuccess });
      }}
    >
      {children}
      <div role="alert" className={error ? undefined : 'unseen'}>
        {error && <Callout tone="bad">{error.message}</Callout>}
      </div>
      <div className="row">
        <button className="button primary" aria-busy={isPending}>
          {submit}
        </button>
      </div>
    </form>
  );
}
