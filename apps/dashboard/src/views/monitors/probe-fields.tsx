import type { ReactElement } from 'react';
import { Link } from 'wouter';
import type { ProbeDefinition, Prober } from '#libs/contracts';
import { useList } from '../../api/queries';
import { Callout } from '../../ui/callout';
import { CheckField, TextField } from '../../ui/fields';
import { Loaded } from '../../ui/loaded';
import { Card } from '../../ui/page';
import type { Draft } from '../forms/use-draft';

type Probes = Record<string, ProbeDefinition>;

const DEFAULT: Probes = { local: { prober: 'local' } };

/** A new probe is named after its network, unless that name is taken. */
function nameFor({ prober_id, network_label }: Prober, probes: Probes): string {
  const name = network_label.toLowerCase().replace(/[^a-z0-9_-]+/g, '-');
  return prober_id === 'local' || name in probes ? prober_id : name;
}

export function ProbeFields({ draft }: { draft: Draft }): ReactElement {
  const list = useList<Prober>('/probers', { follows: ['prober'], whole: true });
  const probes = (draft.body.probes ?? DEFAULT) as Probes;
  const entries = Object.entries(probes);
  const isUsed = ({ prober_id }: Prober): boolean => entries.some(([, { prober }]) => prober === prober_id);
  const toggle = (prober: Prober, isOn: boolean): void =>
    draft.set(
      'probes',
      isOn
        ? { ...probes, [nameFor(prober, probes)]: { prober: prober.prober_id } }
        : Object.fromEntries(entries.filter(([, probe]) => probe.prober !== prober.prober_id)),
    );
  const canaries = entries.map(([name, probe]) => (
    <TextField
      key={name}
      label={`Canary of ${name}`}
      code
      inputMode="url"
      value={probe.canary_url ?? ''}
      error={draft.errorAt(`probes.${name}.canary_url`)}
      onChange={(url) => draft.set('probes', { ...probes, [name]: { ...probe, canary_url: url.trim() || undefined } })}
    />
  ));
  return (
    <Card title="Probes" actions={<Link to="/settings">Probers</Link>}>
      <Loaded from={list}>
        {(probers) => (
          <div className="row wide">
            {probers
              .filter((prober) => prober.status !== 'revoked' || isUsed(prober))
              .map((prober) => (
                <CheckField
                  key={prober.prober_id}
                  label={`${prober.network_label} (${prober.status === 'revoked' ? 'revoked' : prober.prober_id})`}
                  value={isUsed(prober)}
                  onChange={(isOn) => toggle(prober, isOn)}
                />
              ))}
          </div>
        )}
      </Loaded>
      {entries.length === 0 && <Callout tone="warn">Choose at least one prober.</Callout>}
      <div className="columns narrow">{canaries}</div>
      <p className="faint">
        A canary is a page on someone else's servers, fetched when the target fails. On one network, an empty one
        becomes the external check URL.
      </p>
    </Card>
  );
}
