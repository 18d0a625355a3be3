import type { ReactElement } from 'react';
import type { CheckReport, CheckResult, Layer, Runner, RunnerDefinition } from '#libs/contracts';
import { path, request } from '../../api/request';
import { Action } from '../../ui/action';
import { duration } from '../../ui/format';
import { Card } from '../../ui/page';
import { State } from '../../ui/state';
import { Prose } from '../../ui/text';
import { toast } from '../../ui/toasts';

/** What each layer looks at. Undefined: the runbook gives it nothing to look at. */
function rulesOf({ health = {}, state_store, external }: RunnerDefinition): Record<Layer, string | undefined> {
  const { step_interval, readiness = [], productivity } = health;
  const dependencies = [...readiness.map(({ name }) => name), ...(state_store ? ['its state store'] : [])];
  const onTime = external ? 'Pings come on time' : 'Due runs start on time';
  return {
    liveness: step_interval ? `A heartbeat every ${duration(step_interval)}` : onTime,
    readiness: dependencies.length > 0 ? `Answers from ${dependencies.join(', ')}` : undefined,
    productivity: productivity && `At least ${productivity.min} produced in ${duration(productivity.window)}`,
  };
}

export function HealthLayers({ runner, failures }: { runner: Runner; failures: CheckResult[] }): ReactElement {
  const check = (
    <Action
      needs="operate"
      small
      does={() => request<CheckReport>('POST', path`/runners/${runner.name}/check`)}
      then={({ results }) => toast(results.find(({ passed }) => !passed)?.detail ?? 'Every check passed.')}
    >
      Check now
    </Action>
  );
  return (
    <Card title="Health" actions={check}>
      {Object.entries(rulesOf(runner.definition)).map(([layer, rule]) => {
        const found = failures.filter((failure) => failure.layer === layer).map(({ detail }) => detail);
        return (
          <div key={layer}>
            <p className="spread">
              <strong className="capital">{layer}</strong>
              {found.length > 0 ? (
                <State is="failing" />
              ) : rule ? (
                <State is="ok">no fault seen</State>
              ) : (
                <State is="unset">not set</State>
              )}
            </p>
            <p className="faint">
              <Prose>{found.join('; ') || (rule ?? `Add \`health.${layer}\` to its runbook.`)}</Prose>
            </p>
          </div>
        );
      })}
    </Card>
  );
}
