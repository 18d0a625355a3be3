import { useEffect, useRef, useState, type ReactElement, type ReactNode } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { Applied } from '#libs/contracts';
import { useChange } from '../../api/change';
import { useApi } from '../../api/queries';
import { path, Refused, request } from '../../api/request';
import { useCan } from '../../api/session';
import { Action } from '../../ui/action';
import { Callout } from '../../ui/callout';
import { Empty } from '../../ui/empty';
import { TextField } from '../../ui/fields';
import { Loaded } from '../../ui/loaded';
import { Card, Page } from '../../ui/page';
import { toast } from '../../ui/toasts';
import type { Body } from './draft';
import { useDraft, type Draft } from './use-draft';

interface Saved {
  revision: number;
  file: string | null;
  definition: Body;
}

interface Props {
  kind: 'runner' | 'monitor';
  /** What a new one starts with. */
  blank: Body;
  /** Takes out of a saved one what was derived from other keys, so that it follows them. */
  asWritten?: (saved: Body) => Body;
  Fields: (props: { draft: Draft }) => ReactNode;
}

/** Makes a runner or a monitor, or edits the one that the address names. */
export function DefinitionForm(props: Props): ReactElement {
  const { kind } = props;
  const { name } = useParams<{ name?: string }>();
  const saved = useApi<Saved>(path`/${kind}s/${name ?? ''}`, { enabled: name !== undefined });
  const back = name === undefined ? { to: `/${kind}s`, name: `All ${kind}s` } : { to: path`/${kind}s/${name}`, name };
  let content = <Empty title={`Only an admin can change a ${kind}.`} />;
  if (useCan('admin')) {
    const fresh = { ...saved, data: saved.isFetchedAfterMount ? saved.data : undefined };
    content =
      name === undefined ? (
        <Form {...props} />
      ) : (
        <Loaded from={fresh}>{(found) => <Form {...props} saved={found} />}</Loaded>
      );
  }
  return (
    <Page title={name === undefined ? `New ${kind}` : `Edit ${name}`} back={back}>
      {content}
    </Page>
  );
}

function Form({
  kind,
  blank,
  asWritten = (body) => body,
  Fields,
  saved: latest,
}: Props & { saved?: Saved }): ReactElement {
  // The revision that was edited, whatever has been saved since.
  const [saved] = useState(latest);
  const [, navigate] = useLocation();
  const form = useRef<HTMLFormElement>(null);
  const draft = useDraft(saved ? asWritten(saved.definition) : blank);
  const nameField = draft.text(kind);
  const route = path`/${kind}s/${nameField.value.trim().toLowerCase()}`;
  const query = { if_revision: saved?.revision ?? 0, overwrite: true };
  const save = useChange(() => request<Applied>('PUT', route, { query, body: draft.body }));
  const { error } = save;
  const hasFaults = error instanceof Refused && error.problem.errors !== undefined;
  const isNameRefused = !saved && error instanceof Refused && !hasFaults && error.problem.status < 500;
  useEffect(() => form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus(), [error]);

  const submit = (): void =>
    save.mutate(undefined, {
      onError: (refusal) => draft.setFaults((refusal instanceof Refused && refusal.problem.errors) || []),
      onSuccess({ warnings }) {
        toast('Saved.');
        navigate(route, { state: { warnings } });
      },
    });
  return (
    <form
      ref={form}
      className="stack form"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {saved?.file && (
        <Callout tone="warn">{`It comes from ${saved.file}. The next \`midwatch apply\` of that file undoes a change made here.`}</Callout>
      )}
      <Card title="General">
        <div className="columns narrow">
          <TextField
            label="Name"
            code
            required
            readOnly={Boolean(saved)}
            hint="Letters, digits, - and _."
            {...nameField}
            error={isNameRefused ? error.message : nameField.error}
          />
          <TextField label="Title" {...draft.text('title')} />
          <TextField
            label="Pages go to"
            placeholder="the default channel"
            hint="A channel or a rotation."
            {...draft.text('alerts.page')}
          />
        </div>
      </Card>
      <Fields draft={draft} />
      <OtherFaults draft={draft} error={hasFaults || isNameRefused ? undefined : error?.message} />
      <div className="spread">
        <div className="row">
          <button className="button primary" aria-busy={save.isPending}>
            Save
          </button>
          <Link to={saved ? route : `/${kind}s`} className="button">
            Cancel
          </Link>
        </div>
        {saved && (
          <Action
            needs="admin"
            kind="danger"
            confirm={{ title: `Remove this ${kind}?`, text: 'It stops at once. Its history is kept.' }}
            does={() => request('DELETE', route, { query }).then(() => navigate(`/${kind}s`))}
          >
            Remove
          </Action>
        )}
      </div>
    </form>
  );
}

/** It renders after the fields, which have taken their own faults by then. */
function OtherFaults({ draft, error }: { draft: Draft; error: string | undefined }): ReactElement {
  const texts = [
    ...draft.unclaimed().map(({ field, message, fix }) => `${field && `\`${field}\`: `}${message} ${fix}`),
    ...(error ? [error] : []),
  ];
  return (
    <div role="alert" className={texts.length > 0 ? 'stack' : 'unseen'}>
      {texts.map((text) => (
        <Callout key={text} tone="bad">
          {text}
        </Callout>
      ))}
    </div>
  );
}
