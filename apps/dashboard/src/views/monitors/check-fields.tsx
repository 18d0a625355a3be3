import { useState, type ReactElement } from 'react';
import { CHECK_TRAITS, CHECK_TYPES, typeOfCheck, type Check, type DnsType } from '#libs/contracts';
import { SelectField, TextField } from '../../ui/fields';
import { Card } from '../../ui/page';
import { JSON_VALUE, LIST, NUMBER, type Codec } from '../forms/draft';
import type { Draft } from '../forms/use-draft';

const LABELS = Object.fromEntries(CHECK_TYPES.map((type) => [type, CHECK_TRAITS[type].label]));
const DNS_TYPES: Record<DnsType, string> = { A: 'A', AAAA: 'AAAA', CNAME: 'CNAME', MX: 'MX', NS: 'NS', TXT: 'TXT' };
const REDIRECTS = { follow: 'Follow', same_origin: 'Follow on the same origin', none: 'Do not follow' };
/** An answer may have spaces and commas in it. */
const LINES: Codec = {
  show: (value) => [value].flat().join('\n'),
  read: (text) => text.split(/\s*\n\s*/),
};
/** A field of one line cannot hold the line ends that most protocols want. */
const ESCAPED: Codec = {
  show: (value) => String(value).replaceAll('\r', '\\r').replaceAll('\n', '\\n'),
  read: (text) => text.replaceAll('\\r', '\r').replaceAll('\\n', '\n'),
};

/** A type that is not here gets one field, for its keys as JSON. */
const FIELDS: Partial<Record<keyof Check, (props: { draft: Draft }) => ReactElement>> = {
  tcp: TcpFields,
  dns: DnsFields,
  tls: TlsFields,
};

export function CheckFields({ draft }: { draft: Draft }): ReactElement {
  const [type, setType] = useState(() => typeOfCheck(draft.body) ?? 'http');
  const change = (next: keyof Check): void => {
    draft.setAside(CHECK_TYPES.filter((other) => other !== next));
    setType(next);
  };
  const Fields = FIELDS[type];
  return (
    <Card title="Check">
      <div className="columns narrow">
        <SelectField label="It checks" options={LABELS} value={type} onChange={change} />
        {Fields && <Fields draft={draft} />}
      </div>
      {type === 'http' ? (
        <HttpFields draft={draft} />
      ) : (
        !Fields && <TextField label="Its settings" code rows={4} hint="As JSON." {...draft.text(type, JSON_VALUE)} />
      )}
    </Card>
  );
}

function TcpFields({ draft }: { draft: Draft }): ReactElement {
  return (
    <>
      <TextField label="Host" code required {...draft.text('tcp.host')} />
      <TextField label="Port" inputMode="numeric" {...draft.text('tcp.port', NUMBER)} />
      <TextField label="Text to send" code {...draft.text('tcp.send', ESCAPED)} hint="\r and \n stand for line ends." />
      <TextField label="Expected text" code {...draft.text('tcp.expect.contains')} />
    </>
  );
}

function DnsFields({ draft }: { draft: Draft }): ReactElement {
  const type = draft.text('dns.type');
  return (
    <>
      <TextField label="DNS name" code required {...draft.text('dns.name')} />
      <SelectField<string> label="Record" options={DNS_TYPES} {...type} value={type.value || 'A'} />
      <TextField label="Resolver" code hint="An address. Default: the prober's own." {...draft.text('dns.resolver')} />
      <TextField
        label="Expected answers"
        code
        rows={2}
        hint="One on each line."
        {...draft.text('dns.expect.answers', LINES)}
      />
    </>
  );
}

function TlsFields({ draft }: { draft: Draft }): ReactElement {
  return (
    <>
      <TextField label="Host" code required {...draft.text('tls.host')} />
      <TextField label="Port" inputMode="numeric" placeholder="443" {...draft.text('tls.port', NUMBER)} />
      <TextField label="Server name" code hint="Default: the host." {...draft.text('tls.servername')} />
      <TextField label="Days left, at least" inputMode="numeric" {...draft.text('tls.expect.cert_days', NUMBER)} />
    </>
  );
}

function HttpFields({ draft }: { draft: Draft }): ReactElement {
  const rarer = {
    method: draft.text('http.method'),
    redirects: draft.text('http.redirects'),
    credential: draft.text('http.credential'),
    headers: draft.text('http.headers', JSON_VALUE),
    body: draft.text('http.body'),
    matches: draft.text('http.expect.matches'),
    json: draft.text('http.expect.json', JSON_VALUE),
    days: draft.text('http.expect.cert_days', NUMBER),
  };
  const [isOpen, setOpen] = useState(() => Object.values(rarer).some(({ value }) => value !== ''));
  const hasError = Object.values(rarer).some(({ error }) => error !== undefined);
  return (
    <>
      <TextField
        label="URL"
        code
        required
        inputMode="url"
        placeholder="https://example.org/health"
        {...draft.text('http.url')}
      />
      <div className="columns narrow">
        <TextField label="Expected status" code placeholder="any 2xx" {...draft.text('http.expect.status', LIST)} />
        <TextField label="Expected text" code {...draft.text('http.expect.contains')} />
        <TextField label="Slowest answer" placeholder="2s" {...draft.text('http.expect.max_latency', NUMBER)} />
      </div>
      <details open={isOpen || hasError} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>More of the request and the answer</summary>
        <div className="columns narrow">
          <TextField label="Method" code placeholder="GET" {...rarer.method} />
          <SelectField<string>
            label="Redirects"
            options={REDIRECTS}
            {...rarer.redirects}
            value={rarer.redirects.value || 'follow'}
          />
          <TextField label="Credential" code hint="The name of one that the prober holds." {...rarer.credential} />
          <TextField label="Headers" code rows={2} hint="As JSON." {...rarer.headers} />
          <TextField label="Body" code rows={2} {...rarer.body} />
          <TextField label="Expected JSON values" code rows={2} placeholder='{"db.ok": true}' {...rarer.json} />
          <TextField label="Expected pattern" code {...rarer.matches} />
          <TextField label="Certificate days left, at least" inputMode="numeric" {...rarer.days} />
        </div>
      </details>
    </>
  );
}
